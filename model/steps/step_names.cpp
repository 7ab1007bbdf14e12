#include "steps/step_names.h"

#include "base/text.h"

#include <re2/re2.h>

namespace opscope {

StepKind kindOfServingStep(std::string_view annotation)
{
    // vLLM's annotation first gives the number of requests whose prompts are being read. A step with any such request
    // is a prefill.
    static const RE2 kVllm(R"(^execute_(?:\d+_)?(?:context|new)_(\d+))");
    static const RE2 kSglang(R"(^step\[([A-Z_]+))");
    std::string word;
    if (RE2::PartialMatch(annotation, kVllm, &word))
        return word == "0" ? StepKind::Decode : StepKind::Prefill;
    if (RE2::PartialMatch(annotation, kSglang, &word))
        return word == "EXTEND" || word == "PREFILL" || word == "MIXED" ? StepKind::Prefill : StepKind::Decode;
    return StepKind::Plain;
}

std::optional<std::int64_t> batchSizeOfStep(std::string_view annotation)
{
    static const RE2 kStated(R"(^(?:execute_|step\[.*\b(?:toks|tokens)=|step\[DECODE.*\bbs=)(\d+))");
    static const RE2 kInTwoParts(R"(^execute_context_\d+\((\d+)\)_generation_\d+\((\d+)\))");
    std::int32_t tokens = 0;
    std::int32_t moreTokens = 0;
    if (RE2::PartialMatch(annotation, kStated, &tokens) ||
        RE2::PartialMatch(annotation, kInTwoParts, &tokens, &moreTokens))
        return std::int64_t{tokens} + moreTokens;
    return std::nullopt;
}

std::optional<std::int64_t> batchSizeOfCapture(std::string_view annotation)
{
    static const RE2 kCapture(R"(^capture_(\d+)_[A-Z]+$)");
    std::int64_t tokens = 0;
    return RE2::PartialMatch(annotation, kCapture, &tokens) ? std::optional(tokens) : std::nullopt;
}

std::string withoutCounts(std::string_view name)
{
    std::string result;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (!text::isDigit(name[at]))
            result += name[at];
        else if (at == 0 || !text::isDigit(name[at - 1]))
            result += '*';
    }
    return result;
}

bool mayNameStep(std::string_view annotation)
{
    static const RE2 kNoStep(
        R"((?i)^Optimizer\.|DataLoader|^(nccl|gloo|rccl):|^## Call |^Torch|^FSDP::|DataParallel\.)"
        R"(|dynamo_timed|[de][en]coder|attention|attn|mlp|ffn|layer|block|stage|expert|head|bucket|shard)");
    return !RE2::PartialMatch(annotation, kNoStep);
}

bool namesOneStep(std::string_view annotation)
{
    static const RE2 kOneStep(R"((?i)(^|[^a-z])(step|iter|iteration|forward|prefill|decode|execute_model)([^a-z]|$))");
    static const RE2 kSeveral("(?i)loop|epoch");
    return RE2::PartialMatch(annotation, kOneStep) && !RE2::PartialMatch(annotation, kSeveral);
}

bool soundsLikeStep(std::string_view annotation)
{
    static const RE2 kStep("(?i)step|iter|batch|epoch|round|token|request|frame|loop");
    return RE2::PartialMatch(annotation, kStep);
}

} // namespace opscope
