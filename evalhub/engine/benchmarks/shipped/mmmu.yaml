benchmark:
  name: mmmu
  title: MMMU
  description: University questions on diagrams, charts and pictures, in 30 subjects. Most have options.
  source: {hub: MMMU/MMMU, revision: 171b0ef74cd1704464e6940860968009d8cdd59a, config: "{subset}", split: validation}
  columns:
    id: id
    input: question
    choices: options
    target: answer
    target_is: letter
    images: [image_1|image|images, image_2, image_3, image_4, image_5, image_6, image_7]
    subset: subject
    tags: [question_type]
  shape: mmmu
  size: 900
  subsets: [Accounting, Agriculture, Architecture_and_Engineering, Art, Art_Theory, Basic_Medical_Science, Biology,
    Chemistry, Clinical_Medicine, Computer_Science, Design, Diagnostics_and_Laboratory_Medicine, Economics, Electronics,
    Energy_and_Power, Finance, Geography, History, Literature, Manage, Marketing, Materials, Math,
    Mechanical_Engineering, Music, Pharmacy, Physics, Psychology, Public_Health, Sociology]
  prompt: |-
    {input}

    End with a line of the form "Answer: X". If the question has options, X is the letter of one. Otherwise it is a number
    or a few words.
  grader: mmmu
  tokens: {input: 1000, output: 300}
  licence: Apache-2.0 (the authors' repository). The images are third parties'.
  citation: Yue et al., MMMU, 2023. arXiv:2311.16502
