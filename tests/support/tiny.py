"""A model so small that at random it often writes an answer, or calls a tool."""

CALL = '<tool_call>{"name": "look", "arguments": {}}</tool_call>'
WORDS = ["?", "<end>", "<system>", "<user>", "<assistant>", "7", "8", "Hint:", "found", "<attempt>"]
TEMPLATE = (
    "{% for m in messages %}<{{ m.role }}> {{ m.content }} {{ m.tool_calls or '' }} <end> {% endfor %}"
    "{% if add_generation_prompt %}<assistant>{% endif %}"
)


def save_tiny_model(folder, context=2048):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, unk_token="?"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<end>", pad_token="<end>")
    tokenizer.add_tokens([CALL])
    tokenizer.chat_template = TEMPLATE
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    ends = {"eos_token_id": 1, "pad_token_id": 1, "bos_token_id": None}
    sizes |= {"vocab_size": len(tokenizer), "max_position_embeddings": context}
    config = LlamaConfig(initializer_range=0.08, **sizes, **ends)
    LlamaForCausalLM(config).save_pretrained(folder)
    return folder


def token(word):
    return [*WORDS, CALL].index(word)
