#include "readers/protobuf/text_message.h"

#include "base/input_limits.h"
#include "base/json_text.h"
#include "base/text.h"
#include "base/unicode.h"

#include <fmt/format.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/json_util.h>

namespace opscope {
namespace {

namespace protobuf = google::protobuf;

struct FirstError : protobuf::io::ErrorCollector {
    void AddError(int line, int column, const std::string& message) override
    {
        if (description.empty())
            description = fmt::format("line {}, column {}: {}", line + 1, column + 1, unicode::shortened(message, 200));
    }
    std::string description;
};

/// Hands text to protobuf's parser a block at a time, so that a long parse can be cancelled.
class Pieces : public protobuf::io::ArrayInputStream {
public:
    Pieces(std::string_view text, const Progress& progress)
        : ArrayInputStream(text.data(), static_cast<int>(text.size()), 1 << 16), m_progress(progress)
    {
    }
    bool Next(const void** data, int* size) override
    {
        return !m_progress.stopped() && ArrayInputStream::Next(data, size);
    }

private:
    const Progress& m_progress;
};

void parseText(std::string_view content, protobuf::Message& message, Progress& progress)
{
    FirstError error;
    protobuf::TextFormat::Parser parser;
    parser.AllowUnknownField(true);
    parser.AllowUnknownExtension(true);
    parser.SetRecursionLimit(limits::kNesting);
    parser.RecordErrorsTo(&error);
    Pieces pieces(content, progress);
    const bool parsed = parser.Merge(&pieces, &message);
    progress.check();
    if (!parsed || !error.description.empty())
        throw FileError("its protobuf text is damaged at " + error.description);
}

void parseJson(std::string_view content, Detected detected, protobuf::Message& message)
{
    std::string unquoted;
    if (detected.encoding == Encoding::QuotedJson) {
        content = text::trimmed(content);
        if (!json::isValid(content))
            throw FileError("its JSON string is damaged or cut short");
        unquoted = json::textOf(content);
        content = unquoted;
    }
    if (!json::isValid(content))
        throw FileError(fmt::format("its JSON is damaged or cut short at byte {}", json::scanValue(content, 0).end));
    protobuf::util::JsonParseOptions options;
    options.ignore_unknown_fields = true;
    const auto status = protobuf::util::JsonStringToMessage({content.data(), content.size()}, &message, options);
    if (!status.ok()) {
        const std::string reason = unicode::shortened(text::before(status.message().as_string(), "\n"), 200);
        throw FileError(fmt::format("its JSON does not fit {}: {}", detected.format->name, reason));
    }
}

} // namespace

std::string toBinaryMessage(InputStream& stream, Detected detected, Progress& progress)
{
    const protobuf::LogSilencer silencer;
    const std::string_view content = stream.peek(limits::kTextMessageBytes);
    if (content.size() == limits::kTextMessageBytes) {
        throw FileError(fmt::format("it is longer than the limit of {} MB for a message as text; use the binary form",
                                    limits::kTextMessageBytes / limits::kMegabyte));
    }
    const auto message = detected.format->newMessage();
    if (detected.encoding == Encoding::Text)
        parseText(content, *message, progress);
    else
        parseJson(content, detected, *message);
    return message->SerializeAsString();
}

} // namespace opscope
