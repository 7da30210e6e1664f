benchmark:
  name: bbh
  title: BIG-Bench Hard
  description: 27 reasoning tasks from BIG-Bench.
  source: {hub: SaylorTwift/bbh, config: "{subset}", split: test}
  columns: {input: input, target: target, target_is: text, subset: task|subset}
  size: 6511
  subsets: [boolean_expressions, causal_judgement, date_understanding, disambiguation_qa, dyck_languages,
    formal_fallacies, geometric_shapes, hyperbaton, logical_deduction_five_objects, logical_deduction_seven_objects,
    logical_deduction_three_objects, movie_recommendation, multistep_arithmetic_two, navigate, object_counting,
    penguins_in_a_table, reasoning_about_colored_objects, ruin_names, salient_translation_error_detection, snarks,
    sports_understanding, temporal_sequences, tracking_shuffled_objects_five_objects,
    tracking_shuffled_objects_seven_objects, tracking_shuffled_objects_three_objects, web_of_lies, word_sorting]
  families: [logical_deduction, tracking_shuffled_objects]
  prompt: |-
    {input}

    Reason it out, then end with the sentence "So the answer is X." in plain text, where X is the answer alone:
    an option's letter in brackets, such as (B), if the options have letters; Yes or No for a yes-or-no question;
    a number in digits; or a list with only a space between its items. To complete a sequence, give only what it lacks.
  grader: pattern
  grader_options: {pattern: 'the answer is (.*)', match: last}
  tokens: {input: 200, output: 300}
  licence: MIT
  citation: Suzgun et al., Challenging BIG-Bench Tasks and Whether Chain-of-Thought Can Solve Them, 2022. arXiv:2210.09261
  for_training: false
