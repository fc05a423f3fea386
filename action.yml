name: rjudge
description: Grade a checkout of Rust exercises against an assignment, with annotations and a step summary.

inputs:
  assignment:
    description: The assignment file. Its problems are found from its own folder.
    required: true
  directory:
    description: The student's checkout.
    default: .
  min-score:
    description: The least that passes the step, in points or as a percentage.
    default: 100%
  junit:
    description: Where to write JUnit XML as well.
    default: ""
  cache-tests:
    description: >-
      Keep the made tests between runs. Any workflow in the repository can read a cache, so leave this off
      for hidden tests unless students cannot write to the repository.
    default: "false"

outputs:
  score:
    description: The points earned; empty if the judge failed.
    value: ${{ steps.check.outputs.score }}
  max-score:
    description: The points on offer.
    value: ${{ steps.check.outputs.max-score }}

runs:
  using: composite
  steps:
    - name: Identify this version of rjudge
      id: version
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        sources=$(find Cargo.toml Cargo.lock build.rs src problems -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum)
        hash=$({ echo "$sources"; uname -m; cat /etc/os-release; } | sha256sum | cut -c 1-32)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"

    - name: Restore rjudge
      id: binary
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/rjudge
        key: rjudge-binary-${{ steps.version.outputs.hash }}

    # Cargo runs in the action's folder, where a student's .cargo and rust-toolchain.toml have no say.
    - name: Build rjudge
      if: steps.binary.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --no-default-features --path . --root "$RUNNER_TEMP/rjudge"

    # Saved at once, as most runs end in a failing step.
    - name: Save rjudge
      if: steps.binary.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/rjudge
        key: rjudge-binary-${{ steps.version.outputs.hash }}

    # A problem's [rules] may need these. The judge looks for Rust from the root folder.
    - name: Install Clippy and rustfmt
      shell: bash
      run: |
        cd /
        if ! clippy-driver --version || ! rustfmt --version; then
          rustup component add clippy rustfmt || echo "A problem whose [rules] need clippy or rustfmt cannot be graded."
        fi

    # A test that starts programs or has a loopback needs user namespaces, which Ubuntu restricts.
    # A hosted runner serves only this job, so the change reaches nobody else.
    - name: Allow user namespaces
      if: runner.environment == 'github-hosted'
      shell: bash
      run: |
        if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
          sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 ||
            echo "A problem with limits.processes or limits.network cannot be graded."
        fi

    - name: Restore the tests
      if: inputs.cache-tests == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/rjudge-cache
        key: rjudge-tests-${{ steps.version.outputs.hash }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: rjudge-tests-${{ steps.version.outputs.hash }}-

    # Inputs arrive as variables, so that none is ever read as shell code.
    - name: Grade
      id: check
      shell: bash
      env:
        RJUDGE_ASSIGNMENT: ${{ inputs.assignment }}
        RJUDGE_DIRECTORY: ${{ inputs.directory }}
        RJUDGE_MIN_SCORE: ${{ inputs.min-score }}
        RJUDGE_JUNIT: ${{ inputs.junit }}
      run: |
        export RJUDGE_CACHE_DIR="$RUNNER_TEMP/rjudge-cache" RJUDGE_CACHE_LIMIT=256MiB
        options=(--format github "--min-score=$RJUDGE_MIN_SCORE")
        if [ -n "$RJUDGE_JUNIT" ]; then
          options+=("--save=junit=$RJUDGE_JUNIT")
        fi
        "$RUNNER_TEMP/rjudge/bin/rjudge" check "${options[@]}" -- "$RJUDGE_ASSIGNMENT" "$RJUDGE_DIRECTORY"

    - name: Save the tests
      if: ${{ !cancelled() && inputs.cache-tests == 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/rjudge-cache
        key: rjudge-tests-${{ steps.version.outputs.hash }}-${{ github.run_id }}-${{ github.run_attempt }}
