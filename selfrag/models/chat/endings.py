"""Why a reply ended. A server says so with HTTP 200, even when it failed."""

from langchain_core.messages import AIMessage

from selfrag.errors import OutageError, UnreadableReply
from selfrag.models.providers.failures import BLOCKED, DECLINED

# LangChain's own word for it, and the servers' words, since some packages do not translate them.
_FIELDS = ("normalized_finish_reason", "finish_reason", "stop_reason", "stopReason", "done_reason")
_FILTERED = {"content_filter", "safety", "prohibited_content", "blocklist", "spii", "recitation", "model_armor"}
_CUT_OFF = {"length", "max_tokens", "model_length", "context_exceeded", "incomplete"}
_GARBLED = {"malformed_function_call", "malformed_response", "malformed_model_output", "malformed_tool_use"}
_FAILED = {"error", "abort", "failed", "cancelled", "insufficient_system_resource"}


def raise_unless_finished(reply: AIMessage, model_name: str) -> None:
    """UnreadableReply if the model may do better when it is asked again, and otherwise OutageError."""
    metadata = reply.response_metadata
    endings = {str(metadata.get(field)).lower() for field in _FIELDS}
    prompt_feedback = metadata.get("prompt_feedback") or {}  # Gemini's, when it blocks the prompt itself
    if endings & _FILTERED or prompt_feedback.get("block_reason"):
        raise OutageError(f"{model_name}: {BLOCKED}")
    if "refusal" in endings or reply.additional_kwargs.get("refusal"):
        raise OutageError(f"{model_name}: {DECLINED}")
    if endings & _CUT_OFF:
        raise UnreadableReply("the reply was cut off")
    if endings & _GARBLED:
        raise UnreadableReply("the reply was malformed")
    if endings & _FAILED:
        ending = min(endings & _FAILED)
        raise OutageError(f"{model_name}: the server gave up on the reply ({ending}); try again, or check its log.")
