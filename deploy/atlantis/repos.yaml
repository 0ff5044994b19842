# For the file that Atlantis's --repo-config names. steadyplan and steadyplan-atlantis.sh must be on the server's PATH.
repos:
  - id: /.*/
    workflow: steadyplan
workflows:
  steadyplan:
    plan:
      steps:
        - init
        - plan
        - show
        - run: steadyplan-atlantis.sh
