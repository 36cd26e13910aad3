# FlakeGuard as .buildkite/pipeline.yml; see flakeguard-ci(7). Add a daily schedule, and the secrets
# named below: two for the bucket, and a token that may write issues and pull requests.
# If you build forks, give the secrets an access policy that keeps those builds out.
env:
  FLAKEGUARD_REMOTE: rclone::s3,provider=AWS,region=us-east-1:my-bucket/flakeguard

steps:
  - label: test
    if: build.source != "schedule"
    parallelism: 8
    command: fg-test --remote "$$FLAKEGUARD_REMOTE" -- pytest --splits "$$BUILDKITE_PARALLEL_JOB_COUNT" --group "$$((BUILDKITE_PARALLEL_JOB + 1))" --junitxml=junit.xml
    secrets: [RCLONE_S3_ACCESS_KEY_ID, RCLONE_S3_SECRET_ACCESS_KEY]
    plugins: &container
      - docker#v5.13.0:
          # Your tests' image with FlakeGuard added, by the Dockerfile beside this recipe.
          image: registry.example.com/tests
          propagate-environment: true
          propagate-uid-gid: true
          environment: [RCLONE_S3_ACCESS_KEY_ID, RCLONE_S3_SECRET_ACCESS_KEY, GITHUB_TOKEN]

  - label: sweep
    if: build.source == "schedule"
    concurrency: 1
    concurrency_group: flakeguard/$BUILDKITE_PIPELINE_SLUG
    command: fg-sweep --remote "$$FLAKEGUARD_REMOTE" --tracker-repo acme/shop --apply
    secrets: [RCLONE_S3_ACCESS_KEY_ID, RCLONE_S3_SECRET_ACCESS_KEY, GITHUB_TOKEN]
    plugins: *container
    soft_fail:
      - exit_status: 75 # it stopped early, and the next sweep goes on
