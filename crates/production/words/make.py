"""Makes the sanitiser's word lists: make.py SCOWL_FOLDER TOKENIZER_JSON

README.md in this folder says where the inputs come from, and how to read the output.
"""

import gzip
import importlib
import json
import pkgutil
import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path

wordfreq = importlib.import_module("wordfreq")

# How many of each language's most frequent words are considered.
SIZES = {
    "en": 45_000,
    "zh": 40_000,
    **dict.fromkeys(["de", "es", "fr", "ja"], 28_000),
    **dict.fromkeys(["pt", "it", "ru"], 18_000),
    **dict.fromkeys(["nl", "ar"], 12_000),
    **dict.fromkeys(["pl", "tr", "ko", "id", "sv", "hi"], 6_000),
    **dict.fromkeys(["uk", "cs", "da", "nb", "fi", "ro", "el", "he", "fa", "vi"], 3_000),
}
# Names from these places count even if they are very frequent words.
ENGLISH_LOCALES = ("en_US", "en_GB")
ALWAYS_COMMON = """json jsonl ndjson yaml yml csv http https www url uri uuid api sdk sku otlp utc
gz txt pdf png jpg html xml sql id ids iso args params config auth oauth webhook timestamp enum
bool int str null async login logout signup username wifi ok okay pls plz thx dont cant wont didnt
doesnt isnt wasnt havent hasnt arent couldnt wouldnt shouldnt werent hadnt im ive whats thats ll ve
didn doesn isn wasn haven hasn aren couldn wouldn shouldn weren hadn iban cvv cvc otp dob ssn etc
january february march july september october november december monday tuesday wednesday thursday
friday saturday sunday jan feb mar apr jun jul aug sep sept oct nov dec visa mastercard paypal
english french german spanish christmas hi hello hey dear thanks mr mrs ms dr
london paris berlin"""
ALWAYS_GIVEN = """april may june august will pat sue rob art ray joy hope faith chase dawn summer
autumn amber ruby pearl daisy lily ivy holly iris sky drew chuck frank earl guy miles grant hunter
penny sandy cliff dean gene herb rich wade nick chip buck ginger olive hazel destiny blessing
poppy violet willow heather jasmine jade scarlet honey angel christian mason cooper archer"""
# Words that tell of someone's health are not safe, however frequent.
HEALTH = re.compile(
    r"hiv|hepatitis|cancer|diabet.*|chemo.*|schizo.*|bipolar|dementia|alzheimer.*|epilep.*|"
    r"leuka?emia|herpes|syphilis|autis.*|asthma|abortion|miscarriage|dialysis|insulin|tumou?rs?"
)


def fold(word: str) -> str:
    """As the sanitiser reads a word: in lower case and without accents."""
    parts = unicodedata.normalize("NFKD", word)
    bare = "".join(c for c in parts if not unicodedata.category(c).startswith("M"))
    return bare.lower().replace("ς", "\u03c3").replace("\u0131", "i").replace("ß", "ss")


def is_unspaced(word: str) -> bool:
    return "\u3040" <= word[0] <= "\u9fff" or "\u1100" <= word[0] <= "\u11ff"


def faker_values(kind: str, prefix: str) -> Iterator[tuple[str, str]]:
    """Each locale of one of Faker's providers, with each word of its lists that start so."""
    package = importlib.import_module(f"faker.providers.{kind}")
    for module in pkgutil.iter_modules(package.__path__):
        provider = importlib.import_module(f"{package.__name__}.{module.name}").Provider
        for name, values in vars(provider).items():
            if name.startswith(prefix) and isinstance(values, (tuple, list, dict)):
                for value in values:
                    if isinstance(value, str) and " " not in value:
                        yield module.name, fold(value)


def main(scowl: Path, tokenizer: Path) -> None:
    entries = set()
    for name in ("american-english", "british-english"):
        entries |= set((scowl / name).read_text().split())
    english = {fold(word) for word in entries if word.islower()}
    proper = {fold(word) for word in entries if word.istitle()} - english

    # A cased vocabulary shows which words of other languages are mostly written with a capital.
    small: dict[str, float] = {}
    capital: dict[str, float] = {}
    for piece, score in json.loads(tokenizer.read_text())["model"]["vocab"]:
        if piece.startswith("▁") and (piece.islower() or piece[1:].istitle()):
            scores = small if piece.islower() else capital
            scores.setdefault(fold(piece[1:]), score)

    given = set(faker_values("person", "first_"))
    family = set(faker_values("person", "last_"))
    names = {word for _, word in given | family if word.isalpha()}
    given_names = {word for _, word in given}
    english_given = {word for locale, word in given if locale in ENGLISH_LOCALES}
    english_names = english_given | {word for at, word in family if at in ENGLISH_LOCALES}
    surnames = {word for at, word in family if at in ("zh_CN", "zh_TW", "ko_KR")}
    countries = {word for _, word in faker_values("address", "countries")} - english_given

    # Each word's highest frequency in a million words, and the language that has it.
    best: dict[str, tuple[float, str]] = {}
    in_english: dict[str, float] = {}
    for language, size in SIZES.items():
        frequencies = wordfreq.get_frequency_dict(language)
        for written in list(frequencies)[:size]:
            word, rate = fold(written), frequencies[written] * 1e6
            if word.isalpha():
                best[word] = max(best.get(word, (0, "")), (rate, language))
                if language == "en":
                    in_english.setdefault(word, rate)

    def class_of(word: str, rate: float, language: str) -> str:
        if is_unspaced(word):
            if len(unicodedata.normalize("NFC", word)) > 1:
                return "name" if word in names and rate < 40 else "common"
            if word in surnames:
                return "surname" if rate < 1500 else "common"
            return "common" if rate >= 60 else ""
        if word in countries:
            return "common"
        if word == word.upper():
            if word in names:
                return "either" if rate >= 100 else "name"
            return "common"
        is_small = word in small and small[word] > capital.get(word, -99) - 1
        if word in english and word in in_english:
            if word in english_names:
                is_name_first = word in capital and not is_small and word in english_given
                if is_name_first and word not in small:
                    return "name"
                return "given" if word in english_given else "either"
            return "either" if word in names and rate < 30 else "common"
        if word in names:
            if not is_small or (word in english_names and rate < 100):
                return "either" if language == "de" and rate > 60 and word not in proper else "name"
            if word in proper:
                return "name" if rate < 40 else "given" if word in given_names else "either"
            return "either" if rate < 300 else "common"
        if word in proper and not is_small and in_english.get(word, 0) * 10 > rate:
            # Only the best-known places and brands say nothing about a person.
            return "common" if in_english[word] >= 4 else ""
        if language == "en":
            return "common" if rate >= 1.5 else ""
        is_proper = word in capital and word not in small and language != "de"
        # A frequent greeting has a capital too.
        return "" if is_proper and (rate < 15 or word in in_english) else "common"

    classes = {word: class_of(word, *found) for word, found in best.items()}
    for word in english_names - classes.keys():
        classes[word] = "name"
    for word in surnames - classes.keys():
        classes[word] = "surname"
    classes.update(dict.fromkeys(ALWAYS_COMMON.split(), "common"))
    classes.update(dict.fromkeys(ALWAYS_GIVEN.split(), "given"))

    for file, is_latin in (("latin", True), ("other", False)):
        lines = []
        for name in ("common", "either", "given", "name", "surname"):
            lines.append(f"#{name}")
            for word in sorted(word for word, found in classes.items() if found == name):
                if (word[0] < "\u0370") == is_latin and not HEALTH.fullmatch(word):
                    lines.append(word)
        packed = gzip.compress("\n".join(lines).encode(), mtime=0)
        (Path(__file__).parent / f"{file}.txt.gz").write_bytes(packed)
        print(f"{file}: {len(lines)} lines, {len(packed)} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
