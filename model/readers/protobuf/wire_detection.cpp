#include "readers/protobuf/wire_detection.h"

#include <algorithm>

namespace opscope::wire {

Field fieldAt(std::string_view head, std::initializer_list<int> numbers)
{
    Field field{.cut = true, .bytes = head};
    try {
        for (const int number : numbers)
            field = field.message()[number];
        return field;
    } catch (const Damaged&) {
        return {};
    }
}

bool holdsText(const Field& field)
{
    // A nested message starts with a tag, and nearly all tags are control characters.
    constexpr std::size_t kSampleBytes = 3;
    const std::string_view start = field.bytes.substr(0, kSampleBytes);
    const auto isControl = [](char c) { return static_cast<unsigned char>(c) < ' '; };
    return !start.empty() && std::none_of(start.begin(), start.end(), isControl);
}

bool holdsMessage(const Field& field)
{
    return !field.bytes.empty() && !holdsText(field);
}

bool holdsVarint(const Field& field)
{
    return field.number != 0 && field.type == Type::Varint;
}

} // namespace opscope::wire
