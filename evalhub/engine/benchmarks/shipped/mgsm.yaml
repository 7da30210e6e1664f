benchmark:
  name: mgsm
  title: MGSM
  description: GSM8K's first 250 test problems, in 11 languages.
  source: {hub: juletxara/mgsm, config: "{subset}", split: test, examples: train}
  columns:
    input: question|input
    target: answer_number
    subset: language|lang|subset
    cluster: row_number
    reasoning: solution
  shape: mgsm
  size: 2750
  subsets: [bn, de, en, es, fr, ja, ru, sw, te, th, zh]
  prompt: |-
    {input}

    {subset_prompt}
  subset_prompts:
    default: 'Solve it step by step. On the last line, write "Answer: " and the number in digits, with no separators.'
    bn: 'ধাপে ধাপে সমাধান করুন। শেষ লাইনে "Answer: " লিখে তারপর শুধু সংখ্যাটি লিখুন, 0-9 অঙ্কে এবং কমা ছাড়া।'
    de: 'Löse die Aufgabe Schritt für Schritt. Schreibe in die letzte Zeile "Answer: " und die Zahl in Ziffern, ohne Trennzeichen.'
    es: 'Resuélvelo paso a paso. En la última línea, escribe "Answer: " y el número en cifras, sin separadores.'
    fr: 'Résous le problème étape par étape. Sur la dernière ligne, écris "Answer: " puis le nombre en chiffres, sans séparateur.'
    ja: '順を追って解いてください。最後の行には "Answer: " と書き、続けて答えを桁区切りなしの算用数字で書いてください。'
    ru: 'Решите задачу по шагам. В последней строке напишите "Answer: " и число цифрами, без разделителей.'
    sw: 'Tatua hatua kwa hatua. Katika mstari wa mwisho, andika "Answer: " kisha nambari kwa tarakimu, bila koma.'
    te: 'దశలవారీగా పరిష్కరించండి. చివరి పంక్తిలో "Answer: " అని రాసి, తర్వాత సంఖ్యను కామాలు లేకుండా 0-9 అంకెలలో రాయండి.'
    th: 'จงแก้โจทย์ทีละขั้นตอน ในบรรทัดสุดท้ายให้เขียน "Answer: " ตามด้วยคำตอบเป็นเลขอารบิกโดยไม่มีเครื่องหมายคั่น'
    zh: '请逐步解答。在最后一行写上 "Answer: "，然后用阿拉伯数字写出答案，不要加分隔符。'
  grader: numeric
  tokens: {input: 150, output: 250}
  licence: CC BY 4.0
  citation: Shi et al., Language Models are Multilingual Chain-of-Thought Reasoners, 2022. arXiv:2210.03057
