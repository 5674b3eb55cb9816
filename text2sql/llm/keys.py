"""A provider's key in the environment goes only to that provider, unless the user says otherwise."""

import os
from urllib.parse import urlsplit

OWN_KEY = "TEXT2SQL_API_KEY"
"""The key for a base URL."""
DOMAINS = {
    "openai": ("openai.com",),
    "anthropic": ("anthropic.com",),
    "deepseek": ("deepseek.com",),
    "gemini": ("googleapis.com",),
    "groq": ("groq.com",),
    "mistral": ("mistral.ai",),
    "openrouter": ("openrouter.ai",),
    "together_ai": ("together.xyz", "together.ai"),
    "fireworks_ai": ("fireworks.ai",),
    "cerebras": ("cerebras.ai",),
    "cohere": ("cohere.com", "cohere.ai"),
    "perplexity": ("perplexity.ai",),
    "xai": ("x.ai",),
}
"""The keys of other providers, such as Azure and vLLM, are made for a URL of the user's own."""


def is_third_party(provider: str, base_url: str | None) -> bool:
    """A host that the provider's own variable for its URL names is none."""
    if not base_url or provider not in DOMAINS:
        return False
    host = urlsplit(base_url).hostname or ""
    named = (os.environ.get(f"{provider}_{ending}".upper(), "") for ending in ("base_url", "api_base"))
    is_own = any(host == domain or host.endswith(f".{domain}") for domain in DOMAINS[provider])
    return not is_own and all(urlsplit(url).netloc != urlsplit(base_url).netloc for url in named)


def key_for_url(provider: str, base_url: str | None) -> str:
    """Ours, unless the URL is the provider's own."""
    is_other = base_url and (provider not in DOMAINS or is_third_party(provider, base_url))
    return os.environ.get(OWN_KEY, "").strip() if is_other else ""


def advice_on_key(provider: str, base_url: str | None) -> str:
    variable = f"{provider}_API_KEY".upper()
    if not is_third_party(provider, base_url):
        return ""
    withheld = f"{variable} was not sent, since this server is another's. " if os.environ.get(variable) else ""
    return f"{withheld}Put this server's key in {OWN_KEY}, or under the model's `api_key`."
