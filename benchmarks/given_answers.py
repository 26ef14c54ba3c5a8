"""Ask a small language model for the intent of Banking77's questions, and save what it says.

    python benchmarks/given_answers.py DATA_FOLDER answers.csv

It needs torch and transformers, and not Demur. The folder's tables/ holds banking77_train.csv.gz
and banking77_test.csv.gz (Casanueva, Temčinas, Gerz, Henderson and Vulić; PolyAI, CC BY 4.0).

The model chooses among every tenth of the intents. It gives no number when it is asked how sure it
is, so given.py lets its rounded probability stand in for a stated confidence.
"""

import sys
from pathlib import Path

import pandas as pd
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

MODEL = "google/flan-t5-small"
QUESTIONS = 1000
SAMPLES = 5
BATCH = 25
SEED = 0
INTENT = "{question}\n\nWhat is this question about?\nOPTIONS:\n{options}"


def questions(folder):
    """A random sample of those of every tenth intent, in alphabetical order."""
    table = pd.concat(pd.read_csv(file) for file in sorted(Path(folder).glob("tables/banking77_*")))
    intents = sorted(table["category"].unique(), key=str.lower)[::10]
    table = table[table["category"].isin(intents)].sample(QUESTIONS, random_state=SEED)
    return table.set_axis(["question", "intent"], axis=1).reset_index(drop=True), intents


def ask(model, tokenizer, asked, options):
    prompts = [INTENT.format(question=question, options=options) for question in asked]
    prompts = tokenizer(prompts, return_tensors="pt", padding=True)
    encoded = model.get_encoder()(**prompts)

    def write(**settings):
        own = type(encoded)(encoded.last_hidden_state)  # `generate` changes what it gets
        mask = prompts["attention_mask"]
        return model.generate(
            encoder_outputs=own, attention_mask=mask, max_new_tokens=10, **settings
        )

    def texts(tokens):
        return tokenizer.batch_decode(tokens, skip_special_tokens=True)

    best = write(output_scores=True, return_dict_in_generate=True)
    steps = model.compute_transition_scores(best.sequences, best.scores, normalize_logits=True)
    is_written = best.sequences[:, 1:] != tokenizer.pad_token_id
    drawn = texts(write(do_sample=True, num_return_sequences=SAMPLES))
    columns = {
        "answer": texts(best.sequences),
        "logprob": steps.where(is_written, 0).sum(dim=1).tolist(),
        **{f"sample_{n + 1}": drawn[n::SAMPLES] for n in range(SAMPLES)},
    }
    return pd.DataFrame(columns, index=asked.index)


def main(folder, output):
    table, intents = questions(folder)
    options = "\n".join(f"- {intent.replace('_', ' ')}" for intent in intents)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    torch.manual_seed(SEED)
    by_length = table["question"].sort_values(key=lambda texts: texts.str.len(), kind="stable")
    with torch.inference_mode():
        batches = (by_length.iloc[start : start + BATCH] for start in range(0, len(table), BATCH))
        said = pd.concat(ask(model, tokenizer, batch, options) for batch in batches)
    table.join(said).to_csv(output, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
