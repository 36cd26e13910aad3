# FlakeGuard as azure-pipelines.yml; see flakeguard-ci(7). Add the secret variables bucketKeyId and
# bucketSecret, and githubToken, which may write issues and pull requests.
trigger: [main]
pr: [main]
schedules:
  - cron: 0 5 * * *
    branches:
      include: [main]
    always: true

resources:
  containers:
    - container: tests
      # Your tests' image with FlakeGuard added, by the Dockerfile beside this recipe.
      image: registry.example.com/tests

pool:
  vmImage: ubuntu-latest

variables:
  FLAKEGUARD_REMOTE: rclone::s3,provider=AWS,region=us-east-1:my-bucket/flakeguard

jobs:
  - job: test
    condition: ne(variables['Build.Reason'], 'Schedule')
    container: tests
    strategy:
      parallel: 8
    steps:
      # The checkout keeps no credentials, so fg-test could not fetch the base itself.
      - checkout: self
        fetchDepth: 0
      - bash: fg-test --remote "$FLAKEGUARD_REMOTE" --marked-report marked.xml -- pytest --splits "$SYSTEM_TOTALJOBSINPHASE" --group "$SYSTEM_JOBPOSITIONINPHASE" --junitxml=junit.xml
        env:
          RCLONE_S3_ACCESS_KEY_ID: $(bucketKeyId)
          RCLONE_S3_SECRET_ACCESS_KEY: $(bucketSecret)
      - task: PublishTestResults@2
        condition: succeededOrFailed()
        inputs:
          testResultsFiles: marked.xml

  - job: sweep
    condition: eq(variables['Build.Reason'], 'Schedule')
    container: tests
    steps:
      - bash: fg-sweep --remote "$FLAKEGUARD_REMOTE" --tracker-repo acme/shop --apply
        env:
          RCLONE_S3_ACCESS_KEY_ID: $(bucketKeyId)
          RCLONE_S3_SECRET_ACCESS_KEY: $(bucketSecret)
          GITHUB_TOKEN: $(githubToken)
