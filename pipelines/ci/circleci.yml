# FlakeGuard as .circleci/config.yml; see flakeguard-ci(7). Add a daily schedule trigger, the project
# variables RCLONE_S3_ACCESS_KEY_ID and RCLONE_S3_SECRET_ACCESS_KEY for the bucket, and a context
# called flakeguard with GITHUB_TOKEN, which may write issues and pull requests.
version: 2.1

executors:
  tests:
    docker:
      # Your tests' image with FlakeGuard added, by the Dockerfile beside this recipe.
      - image: registry.example.com/tests
    environment:
      FLAKEGUARD_REMOTE: rclone::s3,provider=AWS,region=us-east-1:my-bucket/flakeguard

jobs:
  test:
    executor: tests
    parallelism: 8
    steps:
      - checkout
      - run: fg-test --remote "$FLAKEGUARD_REMOTE" --marked-report marked.xml -- pytest --splits "$CIRCLE_NODE_TOTAL" --group "$((CIRCLE_NODE_INDEX + 1))" --junitxml=junit.xml
      - store_test_results:
          path: marked.xml
  sweep:
    executor: tests
    steps:
      - checkout
      - run: fg-sweep --remote "$FLAKEGUARD_REMOTE" --tracker-repo acme/shop --apply

workflows:
  test:
    when: pipeline.trigger.type != "schedule"
    jobs: [test]
  sweep:
    when: pipeline.trigger.type == "schedule"
    jobs:
      - sweep:
          context: flakeguard
