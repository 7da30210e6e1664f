benchmark:
  name: math-500
  title: MATH-500
  description: 500 competition problems from MATH, with answers in LaTeX.
  source: {hub: HuggingFaceH4/MATH-500, split: test}
  columns: {id: unique_id, input: problem, target: answer, target_is: text, subset: subject, keep: [level]}
  size: 500
  subsets: [Algebra, Counting & Probability, Geometry, Intermediate Algebra, Number Theory, Prealgebra, Precalculus]
  prompt: |-
    {input}

    Work through it step by step, and put the final answer alone in \boxed{}.
  grader: math
  tokens: {input: 100, output: 600}
  licence: MIT
  citation: Hendrycks et al., Measuring Mathematical Problem Solving With the MATH Dataset, 2021. arXiv:2103.03874
