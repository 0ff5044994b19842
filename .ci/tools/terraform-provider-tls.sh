# A provider that needs no cloud and has a block which may not repeat, to plan the fix of single-item-list with.
conda terraform-provider-tls terraform-provider-tls=4.3.0
export STEADYPLAN_TEST_TLS_PLUGINS="$TOOLS/terraform-provider-tls/plugins"
