# For a student's project, as .gitlab-ci.yml. It judges the examples in handout/, which `rjudge pack`
# wrote. The student can edit all of this, so it is feedback and not a grade.
check:
  image: rust:1.95
  variables:
    RJUDGE_REPOSITORY: https://git.example.edu/your-course/rjudge.git
    RJUDGE_TAG: v0.1.0
    RJUDGE_CACHE_DIR: $CI_PROJECT_DIR/.rjudge/cache
  cache:
    key: rjudge-$RJUDGE_TAG
    paths: [.rjudge]
    # By default a cache is kept only when the job passes.
    when: always
  script:
    - >-
      test -x .rjudge/bin/rjudge || (cd / && cargo install --locked --no-default-features
      --git "$RJUDGE_REPOSITORY" --tag "$RJUDGE_TAG" --root "$CI_PROJECT_DIR/.rjudge")
    - .rjudge/bin/rjudge check handout/assignment.toml --save junit=junit.xml
  artifacts:
    when: always
    reports:
      junit: junit.xml
