#include "base/json_writer.h"

#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"

#include <fmt/format.h>
#include <rapidjson/writer.h>

#include <array>
#include <cmath>

namespace opscope {
namespace {

/// Makes a string one of RapidJSON's output streams. RapidJSON dictates how the members are spelled.
struct StringStream {
    using Ch = char;

    void Put(char c) { text.push_back(c); }
    void Flush() {}

    std::string& text;
};

/// RapidJSON 1.1's ASCII encoding finds this function only in the stream's own namespace.
void PutUnsafe(StringStream& stream, char c)
{
    stream.Put(c);
}

using AsciiWriter = rapidjson::Writer<StringStream, rapidjson::UTF8<>, rapidjson::ASCII<>>;

/// Says whether `text` is printable ASCII with no quote or backslash, and so needs no escapes.
bool isPlain(std::string_view text)
{
    static constexpr auto kIsPlain = [] {
        std::array<bool, 256> table{};
        for (std::size_t c = ' '; c <= '~'; ++c)
            table[c] = c != '"' && c != '\\';
        return table;
    }();
    for (const char c : text) {
        if (!kIsPlain[static_cast<unsigned char>(c)])
            return false;
    }
    return true;
}

} // namespace

/// Holds RapidJSON's writer, which places the commas and colons. It writes to the caller's string, so that text which
/// is JSON already can be appended in between.
struct JsonWriter::Backend {
    explicit Backend(std::string& out) : stream{out}, writer(stream) {}

    /// Runs `write`, which starts the next key or value, and puts any pending text after the comma that it writes.
    template <class Write>
    void next(Write write)
    {
        const std::size_t start = stream.text.size();
        write();
        if (pending.empty())
            return;
        const bool hasComma = start < stream.text.size() && stream.text[start] == ',';
        stream.text.insert(start + (hasComma ? 1 : 0), pending);
        pending.clear();
    }

    /// Writes the separator before a key or a value, and returns the text to which the caller appends it.
    std::string& beginRaw(rapidjson::Type type)
    {
        next([&] { writer.RawValue("", 0, type); });
        return stream.text;
    }

    /// Writes a key or a string, and copies it whole if it needs no escapes. RapidJSON transcodes a character at a
    /// time, which would be most of the time that a timeline takes to export.
    void writeString(std::string_view text)
    {
        if (isPlain(text)) {
            std::string& out = beginRaw(rapidjson::kStringType);
            out += '"';
            out += text;
            out += '"';
            return;
        }
        const std::string valid = unicode::repairedUtf8(text);
        next([&] { writer.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size())); });
    }

    StringStream stream;
    AsciiWriter writer;
    /// The text that must stand before the next key or value: a line break, or the comma after copied members.
    std::string pending;
};

JsonWriter::JsonWriter(std::string& out) : m_backend(std::make_unique<Backend>(out)) {}

JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::beginObject()
{
    m_backend->next([&] { m_backend->writer.StartObject(); });
    return *this;
}

JsonWriter& JsonWriter::beginObjectWith(std::string_view object)
{
    beginObject();
    const std::string_view members = text::trimmed(object.substr(1, object.size() - 2));
    m_backend->stream.text += members;
    if (!members.empty())
        m_backend->pending = ",";
    return *this;
}

JsonWriter& JsonWriter::endObject()
{
    m_backend->pending.clear();
    m_backend->writer.EndObject();
    return *this;
}

JsonWriter& JsonWriter::beginArray()
{
    m_backend->next([&] { m_backend->writer.StartArray(); });
    return *this;
}

JsonWriter& JsonWriter::endArray()
{
    m_backend->writer.EndArray();
    return *this;
}

JsonWriter& JsonWriter::newLine()
{
    m_backend->pending += '\n';
    return *this;
}

JsonWriter& JsonWriter::key(std::string_view name)
{
    m_backend->writeString(name);
    return *this;
}

JsonWriter& JsonWriter::string(std::string_view text)
{
    m_backend->writeString(text);
    return *this;
}

JsonWriter& JsonWriter::integer(std::int64_t value)
{
    m_backend->next([&] { m_backend->writer.Int64(value); });
    return *this;
}

JsonWriter& JsonWriter::number(std::optional<double> value)
{
    if (!value || !std::isfinite(*value))
        return null();
    // RapidJSON would write a whole number as `3.0`, which a script then reads as a float.
    return raw(fmt::to_string(*value));
}

JsonWriter& JsonWriter::micros(Wide ticks, std::int64_t ticksPerMicro)
{
    units::appendExactMicros(m_backend->beginRaw(rapidjson::kNumberType), ticks, ticksPerMicro);
    return *this;
}

JsonWriter& JsonWriter::boolean(bool value)
{
    return raw(value ? "true" : "false");
}

JsonWriter& JsonWriter::null()
{
    return raw("null");
}

JsonWriter& JsonWriter::raw(std::string_view json)
{
    m_backend->beginRaw(rapidjson::kNumberType) += json;
    return *this;
}

} // namespace opscope
