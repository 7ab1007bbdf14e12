#include "readers/database/range_text.h"

#include "base/text.h"

namespace opscope {
namespace {

/// Takes `label` and all that follows it off the end of `text`, and returns what followed.
std::optional<std::string_view> takeLast(std::string_view& text, std::string_view label)
{
    // Looking for the label's first character is several times as fast as looking for all of it.
    std::size_t at = text.rfind(label.front());
    while (at != std::string_view::npos && at > 0 && !text.substr(at).starts_with(label))
        at = text.rfind(label.front(), at - 1);
    if (at == std::string_view::npos || at == 0)
        return std::nullopt;
    const std::string_view value = text.substr(at + label.size());
    text = text.substr(0, at);
    return value;
}

std::optional<std::int64_t> takeNumber(std::string_view& text, std::string_view label)
{
    std::string_view rest = text;
    const std::optional<std::int64_t> number = text::toInteger(takeLast(rest, label).value_or(""));
    if (number)
        text = rest;
    return number;
}

} // namespace

bool RangeText::isOperator() const
{
    // Operators live in namespaces in lower case, whereas FSDP and DDP mark their phases with capitals.
    const bool isQualified = !name.empty() && name.front() >= 'a' && name.front() <= 'z' && text::contains(name, "::");
    return isFromPyTorch() && (isQualified || sequenceNumber.value_or(-1) >= 0 || name == "record_param_comms");
}

RangeText parseRangeText(std::string_view text)
{
    RangeText range;
    if (text::contains(text, " = ")) {
        takeLast(text, ", input_op_ids = [");
        if (text.ends_with(']'))
            range.sizes = takeLast(text, ", sizes = ").value_or("");
        range.opId = takeNumber(text, ", op_id = ");
        range.sequenceNumber = takeNumber(text, ", seq = ");
    }
    range.name = text;
    return range;
}

} // namespace opscope
