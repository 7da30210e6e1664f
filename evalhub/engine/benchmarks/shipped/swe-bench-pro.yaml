benchmark:
  name: swe-bench-pro
  title: SWE-Bench Pro (version 2)
  description: Changes to make in 11 real repositories, each in its own container image and checked by hidden tests. It needs
    a clone of its repository as --data.
  source: {url: "https://github.com/scaleapi/SWE-bench_Pro-os"}
  size: 642
  grader: verifier
  metric: resolved
  tokens: {input: 1000000, output: 15000}
  licence: Each repository's own (unconfirmed)
  citation: Deng et al., SWE-Bench Pro, 2025. arXiv:2509.16941
  for_training: false
