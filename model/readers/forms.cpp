#include "readers/forms.h"

#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/protobuf/wire.h"

#include <algorithm>
#include <array>

namespace opscope {
namespace {

constexpr std::size_t kHeadBytes = std::size_t{64} << 10;

bool isControl(char c)
{
    return static_cast<unsigned char>(c) < ' ';
}

/// A nested message starts with a tag, and nearly all tags are control characters.
bool isText(const wire::Field& field)
{
    const std::string_view start = field.bytes.substr(0, 3);
    return !start.empty() && std::none_of(start.begin(), start.end(), isControl);
}

bool isMessage(const wire::Field& field)
{
    return !field.bytes.empty() && !isText(field);
}

bool isVarint(const wire::Field& field)
{
    return field.number != 0 && field.type == wire::Type::Varint;
}

/// Follows field numbers inwards. What is not a message has no fields.
wire::Field at(wire::Field field, std::initializer_list<int> numbers)
{
    try {
        for (const int number : numbers)
            field = field.message()[number];
        return field;
    } catch (const wire::Damaged&) {
        return {};
    }
}

/// Trial parsing cannot tell these forms apart, since each also parses as others. The kinds of their first fields can.
Form binaryForm(std::string_view head)
{
    constexpr std::size_t kFirstRecordBytes = 96;
    if (text::contains(head.substr(0, kFirstRecordBytes), "brain.Event"))
        return Form::EventFile;
    const wire::Field file{.cut = true, .bytes = head};
    const wire::Field first = at(file, {1});
    if (isVarint(first))
        return isMessage(at(file, {2, 1})) || isMessage(at(file, {2, 2})) ? Form::SavedModel : Form::Unknown;
    const wire::Field one = at(first, {1});
    const wire::Field two = at(first, {2});
    if (isText(one) && isText(two))
        return Form::Graph;
    if (isText(at(file, {2, 1, 1})) && isText(at(file, {2, 1, 2})))
        return Form::MetaGraph;
    if (isText(one) && !one.cut)
        return isMessage(two) || (one.bytes.starts_with('/') && !isVarint(two)) ? Form::StepStats : Form::OpLog;
    if (isText(two))
        return Form::XSpace;
    if (one.type == wire::Type::Varint && isText(at(two, {1})))
        return Form::ProfileProto;
    if (isText(at(one, {1})) || isText(at(one, {2, 1})) || isText(at(file, {3, 1, 1})))
        return Form::RunMetadata;
    if (first.number == 0 && (head[0] == '\x12' || head[0] == '\x1a') && isText(at(file, {head[0] >> 3})))
        return Form::XSpace;
    if (head[0] == '\n')
        limits::checkFieldLength(first.value);
    return Form::Unknown;
}

Form formWithField(std::string_view name)
{
    static constexpr std::array<std::pair<std::string_view, Form>, 11> kFields{{
        {"node", Form::Graph},
        {"step_stats", Form::RunMetadata},
        {"partition_graphs", Form::RunMetadata},
        {"cost_graph", Form::RunMetadata},
        {"dev_stats", Form::StepStats},
        {"log_entries", Form::OpLog},
        {"meta_info_def", Form::MetaGraph},
        {"graph_def", Form::MetaGraph},
        {"meta_graphs", Form::SavedModel},
        {"nodes", Form::ProfileProto},
        {"planes", Form::XSpace},
    }};
    const auto* found = std::find_if(kFields.begin(), kFields.end(), [&](const auto& f) { return f.first == name; });
    return found == kFields.end() ? Form::Unknown : found->second;
}

/// Goes by the first known top-level field that opens a message.
Form protobufTextForm(std::string_view head)
{
    int depth = 0;
    std::string_view name;
    for (std::size_t at = 0; at < head.size(); ++at) {
        const char c = head[at];
        if (c == '#') {
            at = std::min(head.find_first_of("\r\n", at), head.size());
        } else if (c == '"' || c == '\'') {
            for (++at; at < head.size() && head[at] != c; ++at)
                at += head[at] == '\\' ? 1 : 0;
        } else if (c == '{' || c == '<') {
            if (const Form form = depth++ == 0 ? formWithField(name) : Form::Unknown; form != Form::Unknown)
                return form;
        } else if (c == '}' || c == '>') {
            --depth;
        } else if (c >= 'a' && c <= 'z' && depth == 0) {
            name = head.substr(at, head.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at) - at);
            at += name.size() - 1;
        } else if (isControl(c) && !text::isBlank(c)) {
            break;
        }
    }
    return Form::Unknown;
}

Form jsonForm(std::string_view head, Effort effort)
{
    if (head[0] == '[')
        return effort == Effort::Named || text::contains(head, "\"ph\"") ? Form::ChromeTrace : Form::OtherJson;
    // The first key wins: a later one may be part of a name.
    static constexpr std::array<std::pair<std::string_view, Form>, 5> kKeys{{
        {"\"traceEvents\"", Form::ChromeTrace},
        {"\"stepStats", Form::RunMetadata},
        {"\"step_stats", Form::RunMetadata},
        {"\"devStats", Form::StepStats},
        {"\"dev_stats", Form::StepStats},
    }};
    Form form = Form::OtherJson;
    for (const auto& key : kKeys) {
        if (const std::size_t found = head.find(key.first); found != std::string_view::npos) {
            head = head.substr(0, found);
            form = key.second;
        }
    }
    return form;
}

Detected textForm(std::string_view head, Effort effort)
{
    const std::string_view start = text::trimmed(head);
    if (start.empty())
        return {Form::Empty};
    if (start[0] == '"')
        return {jsonForm(start, effort), Encoding::QuotedJson};
    if (start[0] == '{' || start[0] == '[')
        return {jsonForm(start, effort), Encoding::Json};
    if (const Form form = protobufTextForm(start); form != Form::Unknown)
        return {form, Encoding::Text};
    // Such as a log line that was printed into the file ahead of the trace.
    const bool holdsEvents = effort == Effort::Named && text::contains(start, "\"traceEvents\"");
    return {holdsEvents ? Form::ChromeTrace : Form::Unknown, Encoding::Json};
}

} // namespace

Detected detect(InputFile& file, Effort effort)
{
    constexpr std::size_t kBinaryHeadBytes = 4 * limits::kMegabyte;
    const std::string_view head = file.stream().peek(kHeadBytes);
    if (std::any_of(head.begin(), head.end(), [](char c) { return isControl(c) && !text::isBlank(c); }) ||
        !unicode::isUtf8(head.substr(0, 16))) {
        // A MetaGraphDef lists its op definitions, which can be long, before its graph.
        for (const std::size_t size : {kHeadBytes, kBinaryHeadBytes}) {
            if (const Form form = binaryForm(file.stream().peek(size)); form != Form::Unknown)
                return {form};
        }
    }
    file.decodeAsText();
    const std::size_t mostBytes = effort == Effort::Named ? limits::kJsonValueBytes : limits::kMegabyte;
    for (std::size_t size = kHeadBytes;; size *= 4) {
        const std::string_view seen = file.stream().peek(size);
        const Detected detected = textForm(seen, effort);
        const bool undecided = detected.form == Form::Empty || detected.form == Form::OtherJson ||
                               (detected.form == Form::Unknown && size < kBinaryHeadBytes);
        if (!undecided || seen.size() < size || size >= mostBytes)
            return detected;
    }
}

} // namespace opscope
