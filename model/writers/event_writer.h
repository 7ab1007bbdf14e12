#pragma once

#include "base/json_text.h"
#include "base/units.h"
#include "writers/sink.h"

#include <fmt/format.h>

#include <utility>

namespace opscope {

/// Writes the `traceEvents` of a Chrome trace, a member at a time, and closes the object around them.
class EventWriter {
public:
    explicit EventWriter(Sink& sink) : m_sink(sink), m_out(sink.text) { m_out += "\"traceEvents\":["; }

    EventWriter& begin(char phase, std::string_view name, std::int64_t process, std::int64_t thread)
    {
        m_sink.drain();
        m_out.append(std::exchange(m_isFirst, false) ? "\n" : "},\n")
            .append(R"({"ph":")")
            .append(1, phase)
            .append("\"");
        return string(",\"name\":", name).number(",\"pid\":", process).number(",\"tid\":", thread);
    }
    EventWriter& raw(std::string_view json)
    {
        m_out += json;
        return *this;
    }
    EventWriter& string(std::string_view before, std::string_view value)
    {
        json::appendString(m_out.append(before), value);
        return *this;
    }
    EventWriter& number(std::string_view before, std::int64_t value)
    {
        const fmt::format_int digits(value);
        return raw(before).raw({digits.data(), digits.size()});
    }
    EventWriter& time(std::string_view before, Wide ticks, std::int64_t ticksPerMicro)
    {
        units::appendExactMicros(m_out.append(before), ticks, ticksPerMicro);
        return *this;
    }
    void title(std::string_view what, std::int64_t process, std::int64_t thread, std::string_view name)
    {
        begin('M', what, process, thread).string(R"(,"args":{"name":)", name).raw("}");
    }
    void finish() { m_out += m_isFirst ? "]}\n" : "}\n]}\n"; }

private:
    Sink& m_sink;
    std::string& m_out;
    bool m_isFirst = true;
};

} // namespace opscope
