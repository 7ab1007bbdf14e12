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

/// A string as one of RapidJSON's output streams, which is why its members are spelled so.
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

/// Whether `text` is printable ASCII with no quote or backslash, and so needs no escapes.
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

/// Adds what RapidJSON's writer lacks. The writer places commas and colons by counting the keys and values of the
/// open object or array, so these functions keep that count right.
class JsonWriter::Backend : public AsciiWriter {
public:
    explicit Backend(std::string& out) : m_stream{out} { Reset(m_stream); }

    /// Writes the separator before a value, and returns the text to which the caller appends that value.
    std::string& beginRawValue()
    {
        Prefix(rapidjson::kNumberType);
        return m_stream.text;
    }

    /// Writes a key or a value. RapidJSON transcodes a character at a time, which would be most of the time that a
    /// timeline takes to export, so text that needs no escapes is copied whole.
    void writeString(std::string_view text)
    {
        if (isPlain(text)) {
            Prefix(rapidjson::kStringType);
            m_stream.Put('"');
            m_stream.text += text;
            m_stream.Put('"');
            return;
        }
        const std::string valid = unicode::repairedUtf8(text);
        String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
    }

    void appendRawMembers(std::string_view members)
    {
        m_stream.text += members;
        // However many members there are, they call for the same separator as one key and one value.
        valueCount() += 2;
    }

    void newLine()
    {
        m_stream.text += valueCount() > 0 ? ",\n" : "\n";
        // The comma is written, so the next element must get none, like a first one.
        valueCount() = 0;
    }

private:
    std::size_t& valueCount() { return level_stack_.Top<Level>()->valueCount; }

    StringStream m_stream;
};

JsonWriter::JsonWriter(std::string& out) : m_backend(std::make_unique<Backend>(out)) {}

JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::beginObject()
{
    m_backend->StartObject();
    return *this;
}

JsonWriter& JsonWriter::beginObjectWith(std::string_view object)
{
    beginObject();
    const std::string_view members = text::trimmed(object.substr(1, object.size() - 2));
    if (!members.empty())
        m_backend->appendRawMembers(members);
    return *this;
}

JsonWriter& JsonWriter::endObject()
{
    m_backend->EndObject();
    return *this;
}

JsonWriter& JsonWriter::beginArray()
{
    m_backend->StartArray();
    return *this;
}

JsonWriter& JsonWriter::endArray()
{
    m_backend->EndArray();
    return *this;
}

JsonWriter& JsonWriter::newLine()
{
    m_backend->newLine();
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
    m_backend->Int64(value);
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
    units::appendExactMicros(m_backend->beginRawValue(), ticks, ticksPerMicro);
    return *this;
}

JsonWriter& JsonWriter::boolean(bool value)
{
    m_backend->Bool(value);
    return *this;
}

JsonWriter& JsonWriter::null()
{
    m_backend->Null();
    return *this;
}

JsonWriter& JsonWriter::raw(std::string_view json)
{
    m_backend->beginRawValue() += json;
    return *this;
}

} // namespace opscope
