benchmark:
  name: bfcl
  title: BFCL (single turn)
  description: Which functions to call, and with which arguments, in four of the Berkeley leaderboard's Python categories.
  source:
    url: https://raw.githubusercontent.com/ShishirPatil/gorilla/6ea57973c7a6097fd7c5915698c54c17c5b1b6c8/berkeley-function-call-leaderboard/bfcl_eval/data/BFCL_v4_{subset}.json
    answers: https://raw.githubusercontent.com/ShishirPatil/gorilla/6ea57973c7a6097fd7c5915698c54c17c5b1b6c8/berkeley-function-call-leaderboard/bfcl_eval/data/possible_answer/BFCL_v4_{subset}.json
  columns: {id: id, input: question, tools: function, target: ground_truth, subset: category}
  shape: bfcl
  size: 1000
  subsets: [simple_python, multiple, parallel, parallel_multiple]
  grader: function-call
  average: macro
  tokens: {input: 250, output: 70}
  licence: Apache-2.0
  citation: Patil et al., The Berkeley Function Calling Leaderboard, ICML 2025
