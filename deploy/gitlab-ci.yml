# For .gitlab-ci.yml. It is untested on GitLab.
# Set PASSBLAME_IMAGE to your build of the Dockerfile. To use a daemon, also set
# PASSBLAME_SERVER and, masked, PASSBLAME_TOKEN.
passblame:
  image: $PASSBLAME_IMAGE
  script:
    - passblame sweep corpus --known known.txt --label "commit=$CI_COMMIT_SHA" --format junit > passblame.xml
  artifacts:
    when: always
    reports:
      junit: passblame.xml
