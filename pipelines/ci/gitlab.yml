# FlakeGuard on GitLab 17 or later; see flakeguard-ci(7). Copy this file into your project and
# include it, or publish it as a component, templates/flakeguard.yml:
#
#   include:
#     - local: .gitlab/flakeguard.yml
#       inputs: {image: ..., remote: ..., command: ...}
#
# Add a daily pipeline schedule on the default branch, and these masked CI/CD variables:
# RCLONE_S3_ACCESS_KEY_ID and RCLONE_S3_SECRET_ACCESS_KEY for the bucket, and GITLAB_TOKEN, with the
# scope api. A merge request gets only unprotected variables, which whoever can push a branch can read.
spec:
  inputs:
    image:
      description: Your tests' image with FlakeGuard added, by the Dockerfile beside this recipe
      default: registry.example.com/tests
    remote:
      description: Where the history is kept
      default: rclone::s3,provider=AWS,region=us-east-1:my-bucket/flakeguard
    command:
      description: Runs one shard of the tests, and writes junit.xml
      default: pytest --splits "$CI_NODE_TOTAL" --group "$CI_NODE_INDEX" --junitxml=junit.xml
    shards:
      type: number
      default: 8
    name:
      default: test
    stage:
      default: test
---
.flakeguard:
  image: $[[ inputs.image ]]
  stage: $[[ inputs.stage ]]
  variables:
    FLAKEGUARD_REMOTE: $[[ inputs.remote ]]

$[[ inputs.name ]]:
  extends: .flakeguard
  parallel: $[[ inputs.shards ]]
  rules:
    - if: $CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE != "schedule"
  script:
    - fg-test --remote "$FLAKEGUARD_REMOTE" --marked-report marked.xml -- $[[ inputs.command ]]
  artifacts:
    when: always
    paths: [junit.xml]
    reports:
      junit: marked.xml

flakeguard-note:
  extends: .flakeguard
  stage: .post
  rules:
    - if: $CI_MERGE_REQUEST_IID && $CI_MERGE_REQUEST_EVENT_TYPE != "merge_train" && $GITLAB_TOKEN
      when: always
  allow_failure: true
  dependencies: []
  script:
    - fg-comment --remote "$FLAKEGUARD_REMOTE" --service gitlab --repo "$CI_PROJECT_PATH" --run "$CI_PIPELINE_ID" --apply

flakeguard-sweep:
  extends: .flakeguard
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  resource_group: flakeguard
  allow_failure:
    exit_codes: 75 # it stopped early, and the next sweep goes on
  script:
    - fg-sweep --remote "$FLAKEGUARD_REMOTE" --service gitlab --repo "$CI_PROJECT_PATH" --apply
