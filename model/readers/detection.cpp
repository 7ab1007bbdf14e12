#include "readers/detection.h"

#include "base/input_limits.h"
#include "base/json_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/database/database.h"
#include "readers/foreign_files.h"
#include "readers/protobuf/wire_detection.h"

#include <algorithm>

namespace opscope {
namespace {

using Formats = std::span<const FileFormat>;

constexpr std::size_t kShortHeadBytes = std::size_t{64} << 10;
/// Detection looks this far if the short head is not enough. A MetaGraphDef lists its op definitions, which can be
/// long, before its graph.
constexpr std::size_t kLongHeadBytes = 4 * limits::kMegabyte;

bool isBinaryByte(char c)
{
    return static_cast<unsigned char>(c) < ' ' && !text::isBlank(c);
}

/// Says whether `head` holds bytes that UTF-8 text would not. UTF-16 does too, so this is no proof of a binary file.
bool mayBeBinary(std::string_view head)
{
    constexpr std::size_t kSampleBytes = 16;
    return std::any_of(head.begin(), head.end(), isBinaryByte) || !unicode::isUtf8(head.substr(0, kSampleBytes));
}

const FileFormat* binaryFormat(std::string_view head, Formats formats)
{
    const FileFormat* best = nullptr;
    Match bestMatch = Match::No;
    for (const FileFormat& format : formats) {
        const Match match = format.matchBinary != nullptr ? format.matchBinary(head) : Match::No;
        if (match > bestMatch) {
            best = &format;
            bestMatch = match;
        }
    }
    // A message that opens with an absurd length is refused for that, which says more than "unknown format".
    constexpr char kFirstFieldTag = '\n';
    if (best == nullptr && head[0] == kFirstFieldTag)
        limits::checkFieldLength(wire::fieldAt(head, {1}).value);
    return best;
}

const FileFormat* formatWithTextField(std::string_view field, Formats formats)
{
    for (const FileFormat& format : formats) {
        if (std::find(format.textFields.begin(), format.textFields.end(), field) != format.textFields.end())
            return &format;
    }
    return nullptr;
}

/// Returns the position of the quote that closes the string which opens at `opening`.
std::size_t closingQuote(std::string_view head, std::size_t opening)
{
    std::size_t at = opening + 1;
    while (at < head.size() && head[at] != head[opening])
        at += head[at] == '\\' ? 2 : 1;
    return at;
}

/// Returns the format of protobuf text, going by the first known top-level field that opens a message. It is null if
/// there is no such field.
const FileFormat* protobufTextFormat(std::string_view head, Formats formats)
{
    int depth = 0;
    std::string_view lastField;
    for (std::size_t at = 0; at < head.size() && !isBinaryByte(head[at]); ++at) {
        const char c = head[at];
        if (c == '#') {
            at = std::min(head.find('\n', at), head.size());
        } else if (c == '"' || c == '\'') {
            at = closingQuote(head, at);
        } else if (c == '{' || c == '<') {
            const FileFormat* format = depth == 0 ? formatWithTextField(lastField, formats) : nullptr;
            if (format != nullptr)
                return format;
            ++depth;
        } else if (c == '}' || c == '>') {
            --depth;
        } else if (c >= 'a' && c <= 'z' && depth == 0) {
            const std::size_t end = head.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at);
            lastField = head.substr(at, end - at);
            at += lastField.size() - 1;
        }
    }
    return nullptr;
}

/// Returns where `key` first stands as a key, and not as a value such as the name of an op, or `npos` if it never does.
/// A key at the end of `head` counts, since a file may be cut before the colon.
std::size_t findKey(std::string_view head, std::string_view key, Encoding encoding)
{
    const std::string quote = encoding == Encoding::QuotedJson ? R"(\")" : R"(")";
    const std::string quotedKey = quote + std::string(key) + quote;
    for (std::size_t at = head.find(quotedKey); at != std::string_view::npos; at = head.find(quotedKey, at + 1)) {
        const std::size_t next = json::skipBlanks(head, at + quotedKey.size());
        if (next == head.size() || head[next] == ':')
            return at;
    }
    return std::string_view::npos;
}

/// Returns the format whose key comes first in a JSON object, or null if none does. The earliest key decides, since a
/// later one may be among the arguments of an event.
const FileFormat* jsonObjectFormat(std::string_view head, Encoding encoding, Formats formats)
{
    const FileFormat* earliest = nullptr;
    for (const FileFormat& format : formats) {
        // Only protobuf's messages are read from inside a JSON string.
        if (encoding == Encoding::QuotedJson && format.newMessage == nullptr)
            continue;
        for (const std::string_view key : format.jsonKeys) {
            const std::size_t found = findKey(head, key, encoding);
            if (found == std::string_view::npos)
                continue;
            earliest = &format;
            head = head.substr(0, found);
        }
    }
    return earliest;
}

const FileFormat* otherTextFormat(std::string_view head, Effort effort, Formats formats)
{
    for (const FileFormat& format : formats) {
        if (format.matchOtherText != nullptr && format.matchOtherText(head, effort))
            return &format;
    }
    return nullptr;
}

Detected detectText(std::string_view head, Effort effort, Formats formats)
{
    const std::string_view start = text::trimmed(head);
    if (start.empty())
        return {nullptr, Encoding::Blank};
    if (start[0] == '"')
        return {jsonObjectFormat(start, Encoding::QuotedJson, formats), Encoding::QuotedJson};
    if (start[0] == '{')
        return {jsonObjectFormat(start, Encoding::Json, formats), Encoding::Json};
    if (start[0] == '[')
        return {otherTextFormat(start, effort, formats), Encoding::Json};
    if (const FileFormat* format = protobufTextFormat(start, formats))
        return {format, Encoding::Text};
    return {otherTextFormat(start, effort, formats), Encoding::Text};
}

Detected detectDatabase(InputStream& stream, Formats formats)
{
    Progress unwatched;
    const Database database(stream, unwatched);
    for (const FileFormat& format : formats) {
        if (format.matchDatabase != nullptr && format.matchDatabase(database))
            return {&format};
    }
    return {.foreign = describeForeignDatabase(database.tables())};
}

} // namespace

Detected detect(InputFile& file, const std::string& path, Effort effort, Formats formats)
{
    if (startsWithDatabase(file.stream()))
        return detectDatabase(file.stream(), formats);
    // Several foreign files would pass for one of tfprof's messages, so foreign files are looked for first.
    if (std::optional<ForeignFile> foreign = foreignBinary(file.stream().peek(kShortHeadBytes), path))
        return {.foreign = std::move(foreign->description), .isForeignProfile = foreign->isProfile};
    if (mayBeBinary(file.stream().peek(kShortHeadBytes))) {
        for (const std::size_t size : {kShortHeadBytes, kLongHeadBytes}) {
            if (const FileFormat* format = binaryFormat(file.stream().peek(size), formats))
                return {format, Encoding::Binary};
        }
    }

    file.decodeAsText();
    if (std::optional<ForeignFile> foreign = foreignJson(file.stream().peek(kShortHeadBytes)))
        return {.foreign = std::move(foreign->description), .isForeignProfile = foreign->isProfile};
    // What tells the format may come late in a JSON object, so ever more of the file is looked at.
    const std::size_t mostBytes = effort == Effort::Named ? limits::kJsonValueBytes : limits::kMegabyte;
    for (std::size_t size = kShortHeadBytes;; size *= 4) {
        const std::string_view head = file.stream().peek(size);
        Detected detected = detectText(head, effort, formats);
        if (detected.format == nullptr)
            detected.foreign = describeForeignText(head, path);
        const bool sawAll = head.size() < size;
        const bool isHopeless = detected.encoding == Encoding::Text && size >= kLongHeadBytes;
        if (detected.format != nullptr || sawAll || isHopeless || size >= mostBytes)
            return detected;
    }
}

} // namespace opscope
