#include "readers/protobuf/text_message.h"

#include "base/input_limits.h"
#include "base/json_text.h"
#include "base/text.h"
#include "base/unicode.h"

#include <fmt/format.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/stubs/common.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/json_util.h>

namespace opscope {
namespace {

namespace protobuf = google::protobuf;

struct FirstError : protobuf::io::ErrorCollector {
#if GOOGLE_PROTOBUF_VERSION >= 4022000
    void RecordError(int line, int column, absl::string_view message) override
#else
    void AddError(int line, int column, const std::string& message) override
#endif
    {
        if (description.empty())
            description = fmt::format("line {}, column {}: {}", line + 1, column + 1, unicode::shortened(message, 200));
    }
    std::string description;
};

/// Hands text to protobuf's parser a block at a time, so that a long parse can be cancelled.
class Pieces : public protobuf::io::CopyingInputStream {
public:
    Pieces(std::string_view text, const Progress& progress) : m_rest(text), m_progress(progress) {}

    int Read(void* into, int capacity) override
    {
        if (m_progress.stopped())
            return 0;
        const std::size_t count = m_rest.copy(static_cast<char*>(into), static_cast<std::size_t>(capacity));
        m_rest.remove_prefix(count);
        return static_cast<int>(count);
    }

private:
    std::string_view m_rest;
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
    protobuf::io::CopyingInputStreamAdaptor stream(&pieces);
    const bool parsed = parser.Merge(&stream, &message);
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
        const std::string reason = unicode::shortened(text::before(std::string(status.message()), "\n"), 200);
        throw FileError(fmt::format("its JSON does not fit {}: {}", detected.format->name, reason));
    }
}

} // namespace

std::string toBinaryMessage(InputStream& stream, Detected detected, Progress& progress)
{
#if GOOGLE_PROTOBUF_VERSION < 4022000
    // These versions log each string that is not UTF-8, even in a message that may hold any bytes.
    const protobuf::LogSilencer silencer;
#endif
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
