#pragma once

#include "base/wide.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace opscope {

/// Appends one JSON value to a string, with RapidJSON's writer. For example,
///
///     JsonWriter json(out);
///     json.beginObject().key("name").string("a").key("runs").integer(3).endObject();
///
/// appends `{"name":"a","runs":3}`. Each call's text is in the string when it returns, and the caller may empty the
/// string between calls. Characters outside ASCII are escaped, so that a name cannot send controls to a terminal.
class JsonWriter {
public:
    explicit JsonWriter(std::string& out);
    ~JsonWriter();

    JsonWriter& beginObject();
    /// Begins an object that already has the members of `object`, which is a valid JSON object.
    JsonWriter& beginObjectWith(std::string_view object);
    JsonWriter& endObject();
    JsonWriter& beginArray();
    JsonWriter& endArray();
    /// Starts a new line in the open array or object. An element or a key must follow.
    JsonWriter& newLine();

    /// In keys and strings, bytes that are not UTF-8 are replaced by U+FFFD.
    JsonWriter& key(std::string_view name);
    JsonWriter& string(std::string_view text);
    JsonWriter& integer(std::int64_t value);
    /// Writes the fewest digits that read back as `value`. None, NaN and the infinities are written as null.
    JsonWriter& number(std::optional<double> value);
    /// Writes `ticks` as microseconds with every digit, which a double could not hold.
    JsonWriter& micros(Wide ticks, std::int64_t ticksPerMicro);
    JsonWriter& boolean(bool value);
    JsonWriter& null();
    /// Writes a value that is valid JSON already.
    JsonWriter& raw(std::string_view json);

    template <class Texts>
    JsonWriter& strings(const Texts& texts)
    {
        beginArray();
        for (const auto& text : texts)
            string(text);
        return endArray();
    }

private:
    struct Backend;
    std::unique_ptr<Backend> m_backend;
};

} // namespace opscope
