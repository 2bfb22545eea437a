"""Make LangChain embeddings from `provider:name`. Most take other arguments than the same provider's chat model."""

import logging
from typing import Any

from langchain.embeddings import init_embeddings
from langchain_core.embeddings import Embeddings
from pydantic import SecretStr
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from selfrag.errors import InputError
from selfrag.models.providers import access
from selfrag.models.providers.failures import redact
from selfrag.outbound import announce
from selfrag.settings import settings

# These log a traceback before they raise, which Python prints where a program has set up no logging.
for _package in ("langchain_aws.embeddings", "langchain_mistralai.embeddings"):
    logging.getLogger(_package).addHandler(logging.NullHandler())


def connect(spec: str, base_url: str | None) -> Embeddings:
    provider, name = access.split_spec(spec)
    configured = settings(base_url=base_url)
    way_in = access.Access(provider, configured.embeddings_base_url or configured.base_url)
    try:
        embeddings = init_embeddings(name, provider=provider, **_arguments(way_in, configured.timeout))
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0].replace("_", "-")
        raise InputError(f"The embedder {spec} needs a package; run: pip install {package}") from None
    except Exception as error:
        raise InputError(f"Cannot set up the embedder {spec}: {redact(error)}") from None
    way_in.check_keys_of(embeddings)
    announce(way_in.host(embeddings))
    return embeddings


def _arguments(way_in: access.Access, seconds: float) -> dict[str, Any]:
    arguments = way_in.arguments()
    match way_in.provider:
        case "openai" | "azure_openai":
            # Otherwise it downloads a tokenizer with no timeout, and sends token ids that other servers reject.
            arguments["check_embedding_ctx_length"] = False
            arguments |= {"timeout": seconds, "max_retries": access.RETRIES}
            arguments.setdefault("base_url", None)  # or Azure's would take OPENAI_API_BASE, and clash with its endpoint
        case "mistralai":
            if way_in.url:
                arguments["endpoint"] = arguments.pop("base_url")
            attempts = access.RETRIES + 1
            arguments |= {"timeout": max(round(seconds), 1), "max_retries": attempts, "wait_time": 1}
            arguments["tokenizer"] = _by_character()
        case "bedrock":
            return {"client": _bedrock_client(arguments, seconds), "endpoint_url": way_in.url}
    return arguments


def _by_character() -> Tokenizer:
    """Mistral's package sizes its batches with a tokenizer. Given none, it downloads one from a gated repository."""
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex("."), behavior="isolated")
    return tokenizer


def _bedrock_client(arguments: dict[str, Any], seconds: float) -> Any:
    """Made here, since Bedrock's embeddings have no argument for an API key."""
    from langchain_aws.utils import create_aws_client  # first, so that a missing package is given its right name

    from botocore.config import Config  # isort: skip

    secrets: dict[str, Any] = {}
    for name in ("api_key", "aws_access_key_id", "aws_secret_access_key", "aws_session_token"):
        if name in arguments:
            secrets[name] = SecretStr(arguments[name])
    return create_aws_client(
        "bedrock-runtime",
        region_name=arguments.get("region_name"),
        credentials_profile_name=arguments.get("credentials_profile_name"),
        endpoint_url=arguments.get("base_url"),
        config=Config(connect_timeout=seconds, read_timeout=seconds, retries={"max_attempts": access.RETRIES}),
        **secrets,
    )
