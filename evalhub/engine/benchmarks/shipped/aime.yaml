benchmark:
  name: aime
  title: AIME 2024 and 2025
  description: Competition problems with whole-number answers, 30 a year. Take several samples of each.
  source:
    parts:
      "2024": {hub: Maxwell-Jia/AIME_2024, revision: 8d88b2876a82a080e2f172cc9b25d0d9d2cb4792, split: train}
      "2025": {hub: math-ai/aime25, revision: 563bb8404243c5f09de6ec262f2db674fe5bce9b, split: test}
  columns: {input: problem, target: answer, subset: year}
  size: 60
  subsets: ["2024", "2025"]
  prompt: |-
    {input}

    The answer is a whole number from 0 to 999. Work through it, and end with a line of the form "Answer: NUMBER".
  grader: numeric
  tokens: {input: 200, output: 4000}
  licence: Copyright of the Mathematical Association of America (unconfirmed)
  citation: Mathematical Association of America, American Invitational Mathematics Examination, 2024 and 2025
