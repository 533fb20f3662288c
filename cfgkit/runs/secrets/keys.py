"""Which keys hold a secret."""

import re

HIDDEN = "***"
_ENDINGS = (
    *("password", "passwd", "passphrase", "secret"),
    *("apikey", "accesskey", "secretkey", "privatekey", "authkey", "wandbkey", "openaikey"),
    *("hftoken", "huggingfacetoken", "hubtoken", "accesstoken", "authtoken", "apitoken", "bearertoken"),
    *("refreshtoken", "sessiontoken", "secrettoken", "gitlabtoken", "wandbtoken", "slacktoken"),
)
_NO_SECRETS = ("", "true", "false", "null", "none", "???")  # as in `use_auth_token=true`
_SURE_WORDS = {"pwd", "pw", "pgpass", "dbpass", "credential", "credentials", "authorization", "webhook"}
# The word before `pass`, `token` or `key` often decides. Where it is in neither list, the value does.
_OF_A_LOGIN = {
    *("db", "database", "mysql", "pg", "postgres", "redis", "mongo", "smtp", "mail", "email", "ftp", "ssh"),
    *(
        "user",
        "admin",
        "root",
        "login",
        "proxy",
        "app",
        "bot",
        "client",
        "service",
        "license",
        "oauth",
        "jwt",
    ),
    *("telegram", "discord", "github", "gh", "comet", "neptune", "mlflow", "anthropic", "aws", "azure"),
    *("account", "storage"),
}
_OF_A_MODEL = {
    *("pad", "eos", "bos", "sos", "unk", "sep", "cls", "mask", "blank", "start", "end", "stop", "special"),
    *("image", "placeholder", "first", "second", "third", "last", "forward", "backward", "low", "high"),
    *("band", "n", "num", "instance", "class", "forced", "vocab", "cache", "monitor", "obj"),
}
# `password_prod` is a password, and `password_file` is not.
_NAMED_INSIDE = re.compile(r"(?i)(^|_)(passw(or)?d|(api|secret|access|private)_?key|webhook)s?(_\w+)?$")
# As in `secret_prod`, `token_hf` and `hf_tokens`, where the value has to look the part too.
_LOGINS = "|".join({*_OF_A_LOGIN, "hf", "wandb", "slack", "api", "auth", "access"})
_NAMED_FIRST = re.compile(rf"(?i)secret_\w+|tokens?_({_LOGINS})|({_LOGINS})_tokens")
_ABOUT_A_SECRET = {
    *("file", "path", "dir", "env", "var", "name", "id", "type", "field", "header", "len", "length", "size"),
    *("user", "username", "host", "port", "project", "region", "profile", "required", "min", "max"),
}
_GROUPS = {"secrets", "credentials", "passwords", "api_keys", "api_key"}
_REFERENCE = re.compile(r"\$\{[^,]*\}")
_SYMBOL = re.compile(r"<.*>|\[\w*\]|-?\d{1,3}")  # a tokenizer's, or a count
_PATH = re.compile(r"/|~[\w.-]*/|(~|\.\.?)(/|$)|[A-Za-z]:[\\/]|\$\{")
_RANDOM = {
    "pass": re.compile(r"(?=.*(\d|[a-z][A-Z]|[A-Z]{2}[a-z]))\S{6,}"),
    "token": re.compile(r"(?=.*(\d|[a-z][A-Z]|[A-Z]{2}[a-z]))\S{8,}"),
    "key": re.compile(r"[\w-]*(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{16}[\w=-]*|[A-Za-z\d+/]{30,}==?"),
}


def is_certain_key(key: str) -> bool:
    """The hashes and names of stored runs were made by this list, so it must not change."""
    letters = key.lower().replace("_", "").replace("-", "")
    return letters.replace(".", "").endswith(_ENDINGS) or letters.rpartition(".")[2] == "token"


def is_set(value: object) -> bool:
    return str(value).lower() not in _NO_SECRETS


def is_secret(key: str, value: object) -> bool:
    """A reference such as `${oc.env:TOKEN}` is none."""
    *parents, name = key.split(".")
    *before, word = re.split(r"[_-]|(?<=[a-z])(?=[A-Z])", name)
    word, text = word.lower(), str(value)
    is_hinted = _NAMED_INSIDE.search(name) or _GROUPS.intersection(parents)
    is_certain = is_certain_key(key) or bool(is_hinted and word not in _ABOUT_A_SECRET)
    word = "token" if parents[-1:] == ["tokens"] and _RANDOM["key"].fullmatch(text) else word
    if _NAMED_FIRST.fullmatch(name) and word not in _ABOUT_A_SECRET:
        is_certain |= bool(_RANDOM["token"].fullmatch(text))
    if not (is_certain or word in _SURE_WORDS or word in _RANDOM):
        return False
    if not is_set(text) or _REFERENCE.fullmatch(text) or (word in _RANDOM and _SYMBOL.fullmatch(text)):
        return False
    if is_certain or text == HIDDEN:
        return True
    qualifier = before[-1].lower() if before else ""
    if word in _SURE_WORDS:
        return not (_PATH.match(text) or isinstance(value, float) or qualifier in _OF_A_MODEL)
    if word != "key" and (not qualifier or qualifier in _OF_A_LOGIN):
        return True
    return qualifier not in _OF_A_MODEL and bool(_RANDOM[word].fullmatch(text))
