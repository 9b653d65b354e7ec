# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["pypremise==0.2.1"]
# ///
"""Premise: the patterns of words that set one class of texts apart, and the seconds it takes."""

import json
import re
import sys
import time
from collections import Counter
from pathlib import Path

from pypremise import Premise, data_loaders

texts = json.loads(Path(json.loads(sys.argv[1])["file"]).read_text())
start = time.perf_counter()
words = [[re.findall(r"[^\W_]+", text.lower()) for text in each] for each in texts]
# It gets the words that Hassescope would use. With all words it takes minutes.
rows = Counter(word for group in words for each in group for word in {*each})
words = [[[word for word in each if rows[word] >= 20] for each in group] for group in words]
words = [[each for each in group if each] for group in words]  # It fails on an empty text.
instances, _, vocabulary = data_loaders.from_token_lists(*words)
patterns = Premise(voc_index_to_token=vocabulary).find_patterns(instances)
print(json.dumps({"seconds": time.perf_counter() - start, "patterns": len(patterns)}))
