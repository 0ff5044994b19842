# steadyplan on AWS Lambda. docs/lambda.md says how to build and deploy it.
service: steadyplan
configValidationMode: error

provider:
  name: aws
  runtime: provided.al2023
  architecture: arm64
  stage: ${opt:stage, 'prod'}
  logRetentionInDays: 30
  versionFunctions: false
  environment:
    # The secrets themselves stay in SSM: this block lands in the template in clear.
    STEADYPLAN_PARAMETERS: ${self:custom.parameters}
    STEADYPLAN_JOBS_QUEUE: !Ref Jobs
    STEADYPLAN_DELAYS_QUEUE: !Ref Delays
    STEADYPLAN_DEAD_LETTER_QUEUE: !Ref DeadJobs

custom:
  name: ${self:service}-${sls:stage}
  parameters: /${self:service}/${sls:stage}
  fourteenDays: 1209600
  lambdaTrust:
    Version: "2012-10-17"
    Statement:
      - Effect: Allow
        Principal: {Service: lambda.amazonaws.com}
        Action: sts:AssumeRole
  writeLogs: [logs:CreateLogStream, logs:PutLogEvents]
  consume: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]

package:
  artifact: dist/lambda.zip

functions:
  # Open to the internet, as GitHub needs. It checks signatures, and cannot read the App's key.
  webhook:
    handler: bootstrap
    role: WebhookRole
    url: true
    memorySize: 256
    timeout: 10
    environment:
      STEADYPLAN_FUNCTION: webhook

  worker:
    handler: bootstrap
    role: WorkerRole
    memorySize: 2048
    # An attempt has five minutes, and then has to report its failure.
    timeout: 360
    # Large artifacts pass through /tmp.
    ephemeralStorageSize: 2048
    recursiveLoop: Allow
    environment:
      STEADYPLAN_FUNCTION: worker
      STEADYPLAN_GITHUB_API_URL: ${param:githubApiUrl, 'https://api.github.com'}
    events:
      - sqs:
          arn: !GetAtt Jobs.Arn
          batchSize: 1
          functionResponseType: ReportBatchItemFailures

  timer:
    handler: bootstrap
    role: TimerRole
    memorySize: 128
    timeout: 10
    # Lambda would take a long wait, made of 15-minute hops, for a runaway loop, and cut it off after 16.
    recursiveLoop: Allow
    environment:
      STEADYPLAN_FUNCTION: timer
    events:
      - sqs:
          arn: !GetAtt Delays.Arn
          batchSize: 10
          functionResponseType: ReportBatchItemFailures

resources:
  Resources:
    Jobs:
      Type: AWS::SQS::Queue
      Properties:
        QueueName: ${self:custom.name}-jobs.fifo
        FifoQueue: true
        SqsManagedSseEnabled: true
        # Just over the worker's timeout: a worker that dies holds up its repository for this long.
        VisibilityTimeout: 420
        # After four deaths, the worker uses the next receive to fail the check.
        RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadJobs.Arn, maxReceiveCount: 6}
    Delays:
      Type: AWS::SQS::Queue
      Properties:
        QueueName: ${self:custom.name}-delays
        SqsManagedSseEnabled: true
        VisibilityTimeout: 60
        RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadDelays.Arn, maxReceiveCount: 30}

    # A dead-letter queue must be of its source's kind, hence two.
    DeadJobs:
      Type: AWS::SQS::Queue
      Properties:
        QueueName: ${self:custom.name}-dead-jobs.fifo
        FifoQueue: true
        SqsManagedSseEnabled: true
        MessageRetentionPeriod: ${self:custom.fourteenDays}
    DeadDelays:
      Type: AWS::SQS::Queue
      Properties:
        QueueName: ${self:custom.name}-dead-delays
        SqsManagedSseEnabled: true
        MessageRetentionPeriod: ${self:custom.fourteenDays}

    Alarms:
      Type: AWS::SNS::Topic
    DeadJobsAlarm:
      Type: AWS::CloudWatch::Alarm
      Properties:
        <<: &notEmpty
          AlarmDescription: steadyplan gave up on a job. The functions' logs say why.
          Namespace: AWS/SQS
          MetricName: ApproximateNumberOfMessagesVisible
          Statistic: Maximum
          Period: 60
          EvaluationPeriods: 1
          ComparisonOperator: GreaterThanThreshold
          Threshold: 0
          TreatMissingData: notBreaching
          AlarmActions: [!Ref Alarms]
        Dimensions: [{Name: QueueName, Value: !GetAtt DeadJobs.QueueName}]
    DeadDelaysAlarm:
      Type: AWS::CloudWatch::Alarm
      Properties:
        <<: *notEmpty
        Dimensions: [{Name: QueueName, Value: !GetAtt DeadDelays.QueueName}]

    WebhookRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument: ${self:custom.lambdaTrust}
        Policies:
          - PolicyName: webhook
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - {Effect: Allow, Action: "${self:custom.writeLogs}", Resource: [!GetAtt WebhookLogGroup.Arn]}
                - {Effect: Allow, Action: [sqs:SendMessage], Resource: [!GetAtt Jobs.Arn]}
                - Effect: Allow
                  Action: [ssm:GetParameter]
                  Resource:
                    - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter${self:custom.parameters}/webhook-secret
    WorkerRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument: ${self:custom.lambdaTrust}
        Policies:
          - PolicyName: worker
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - {Effect: Allow, Action: "${self:custom.writeLogs}", Resource: [!GetAtt WorkerLogGroup.Arn]}
                - {Effect: Allow, Action: "${self:custom.consume}", Resource: [!GetAtt Jobs.Arn]}
                - {Effect: Allow, Action: [sqs:SendMessage], Resource: [!GetAtt Jobs.Arn, !GetAtt Delays.Arn, !GetAtt DeadJobs.Arn]}
                - Effect: Allow
                  Action: [ssm:GetParameter]
                  Resource:
                    - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter${self:custom.parameters}/app-id
                    - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter${self:custom.parameters}/private-key
    TimerRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument: ${self:custom.lambdaTrust}
        Policies:
          - PolicyName: timer
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - {Effect: Allow, Action: "${self:custom.writeLogs}", Resource: [!GetAtt TimerLogGroup.Arn]}
                - {Effect: Allow, Action: "${self:custom.consume}", Resource: [!GetAtt Delays.Arn]}
                - {Effect: Allow, Action: [sqs:SendMessage], Resource: [!GetAtt Jobs.Arn, !GetAtt Delays.Arn]}

  Outputs:
    AlarmTopic:
      Description: Subscribe to this topic to hear of jobs that were given up.
      Value: !Ref Alarms
