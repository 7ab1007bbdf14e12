#pragma once

#include "base/json_writer.h"
#include "writers/sink.h"

namespace opscope {

/// Writes the `traceEvents` member of a Chrome trace, one event a line.
class EventWriter {
public:
    /// Opens the list of events. `json` must write to `sink`, and must have the trace's object open.
    EventWriter(JsonWriter& json, Sink& sink) : m_json(json), m_sink(sink) { m_json.key("traceEvents").beginArray(); }

    /// Writes the members that every event has. The caller adds the others, and ends the event's object.
    JsonWriter& beginEvent(std::string_view phase, std::string_view name, std::int64_t process, std::int64_t thread)
    {
        m_sink.drain();
        m_json.newLine().beginObject();
        m_json.key("ph").string(phase);
        m_json.key("name").string(name);
        m_json.key("pid").integer(process);
        m_json.key("tid").integer(thread);
        return m_json;
    }

    void nameProcess(std::int64_t process, std::string_view name) { writeName("process_name", process, 0, name); }
    void nameThread(std::int64_t process, std::int64_t thread, std::string_view name)
    {
        writeName("thread_name", process, thread, name);
    }

    /// Ends the list of events and the trace's object.
    void finish()
    {
        m_sink.text += '\n';
        m_json.endArray().endObject();
        m_sink.text += '\n';
    }

private:
    void writeName(std::string_view kind, std::int64_t process, std::int64_t thread, std::string_view name)
    {
        beginEvent("M", kind, process, thread);
        m_json.key("args").beginObject().key("name").string(name).endObject();
        m_json.endObject();
    }

    JsonWriter& m_json;
    Sink& m_sink;
};

} // namespace opscope
