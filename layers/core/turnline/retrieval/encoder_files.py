"""The names of the sentence encoder's files, for code that must not spend the time to import numpy."""

MODEL_FILE = "onnx/model_quantized.onnx"
TOKENIZER_FILE = "tokenizer.json"
MAX_TOKENS = 96
"""The encoder reads this many tokens of a text."""
