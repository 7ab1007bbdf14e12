#include "base/text.h"
#include "pprof.pb.h"
#include "writers/writers.h"

#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

namespace opscope {
namespace {

std::string_view unitName(Unit unit)
{
    if (unit == Unit::Micros)
        return "microseconds";
    return unit == Unit::Bytes ? "bytes" : "count";
}

class PprofBuilder {
public:
    explicit PprofBuilder(const Report& report)
        : m_report(report), m_profile(report.profile()), m_locations(report.rows.size())
    {
        m_message.add_string_table("");
    }

    const pprof::Profile& build()
    {
        const Measure& measure = *measureWithKey(*m_report.options.select.begin());
        const Period period(m_profile, m_report.options.step, m_report.options.timeRange);
        const FigureTable<OpId>& figures = *m_report.opFigures;
        // pprof's values are whole numbers, and many ops of a trace last less than a microsecond.
        const bool inNanos = measure.unit == Unit::Micros && m_profile.ticksPerMicro > 1;
        addSampleType("count", "count");
        addSampleType(measure.key, inNanos ? "nanoseconds" : unitName(measure.unit));
        const double factor = inNanos ? 1000 : 1;
        m_message.add_comment(string("Each sample is one op: " + m_report.period));

        // An op goes to the innermost shown row at or above its frame.
        const ViewTree& tree = *m_report.tree;
        Column<NodeId, RowId> shownAt(tree.nodes.size());
        for (RowId row(1); row.index < m_report.rows.size(); ++row.index)
            shownAt[m_report.rows[row].node] = row;
        for (NodeId node(1); node.index < tree.nodes.size(); ++node.index) {
            if (!shownAt[node])
                shownAt[node] = shownAt[tree.nodes[node].parent];
            if (!shownAt[node])
                continue;
            for (const OpId op : tree.membersOf(node)) {
                if (m_report.accounting->counts(op))
                    addSample(shownAt[node], op, std::llround(period.scale()(figures[op], *measure.figure) * factor));
            }
        }
        return m_message;
    }

private:
    /// Returns the position of `text` in pprof's string table, and adds it if it is new. The table's first entry is
    /// always the empty string.
    std::int64_t string(std::string_view text)
    {
        const StringId id = m_strings.intern(text);
        if (id && static_cast<int>(id.index) + 1 == m_message.string_table_size())
            m_message.add_string_table(std::string(text));
        return id ? id.index + 1 : 0;
    }

    void addSampleType(std::string_view type, std::string_view unit)
    {
        pprof::ValueType& added = *m_message.add_sample_type();
        added.set_type(string(type));
        added.set_unit(string(unit));
    }

    std::uint64_t functionOf(const std::string& name, std::string_view file)
    {
        std::uint64_t& id = m_functions[{string(name), string(file)}];
        if (id == 0) {
            pprof::Function& function = *m_message.add_function();
            id = m_functions.size();
            function.set_id(id);
            function.set_name(string(name));
            function.set_filename(string(file));
        }
        return id;
    }

    std::uint64_t locationOf(RowId row)
    {
        if (m_locations[row] != 0)
            return m_locations[row];
        const ViewTree::Node& node = m_report.node(row);
        const Frame frame = node.frame ? m_profile.frames[node.frame] : Frame();
        const std::string_view file = m_profile.strings[frame.file];
        const std::string module(text::before(text::baseName(file), "."));
        pprof::Location& location = *m_message.add_location();
        m_locations[row] = static_cast<std::uint64_t>(m_message.location_size());
        location.set_id(m_locations[row]);
        pprof::Line& line = *location.add_line();
        line.set_function_id(functionOf((module.empty() ? "" : module + ":") + m_report.shortName(row), file));
        line.set_line(frame.line);
        return m_locations[row];
    }

    void addSample(RowId row, OpId op, std::int64_t value)
    {
        // Every sample spells out its stack, so the depth of stacks must be bounded.
        constexpr int kMostFrames = 1024;
        pprof::Sample& sample = *m_message.add_sample();
        for (; row != Report::root() && sample.location_id_size() < kMostFrames; row = m_report.rows[row].parent)
            sample.add_location_id(locationOf(row));
        sample.add_value(1);
        sample.add_value(value);
        pprof::Label& label = *sample.add_label();
        label.set_key(string("graph node:"));
        label.set_str(string(m_profile.name(op)));
    }

    const Report& m_report;
    const Profile& m_profile;
    pprof::Profile m_message;
    StringPool m_strings;
    std::map<std::pair<std::int64_t, std::int64_t>, std::uint64_t> m_functions;
    Column<RowId, std::uint64_t> m_locations;
};

} // namespace

void writePprof(const Report& report, Sink& sink)
{
    PprofBuilder builder(report);
    google::protobuf::io::StringOutputStream plain(&sink.text);
    google::protobuf::io::GzipOutputStream gzipped(&plain);
    if (!builder.build().SerializeToZeroCopyStream(&gzipped) || !gzipped.Close())
        throw FileError("the profile is larger than protobuf's limit of 2 GB");
}

} // namespace opscope
