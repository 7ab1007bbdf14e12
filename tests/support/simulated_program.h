#pragma once

#include "support/fixtures.h"

namespace opscope::test {

inline constexpr const char* kFetch = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__";

/// Writes a simulated GPU trace in the order in which a program would run. A kernel starts when it has been launched
/// and its stream is free. Times are in microseconds.
class SimulatedProgram {
public:
    using Body = std::function<void(SimulatedProgram&)>;
    enum class Markers : std::uint8_t { Written, None };

    /// Returns the trace of a loop in which every step ends with a synchronize. `header` has further JSON members.
    static std::string repeating(const Body& body, int stepCount = 3, Markers markers = Markers::Written,
                                 std::string_view header = "");
    /// Returns the trace of a program that runs `body` once, and marks no step.
    static std::string once(const Body& body);

    /// Runs `body` in a function of `file`.
    void call(const std::string& function, const Body& body, const std::string& file = "m.py");
    /// Runs `body` inside an event, such as an op or an annotation.
    void inside(const char* category, const std::string& name, const Body& body, const std::string& arguments = "");
    void python(const std::string& function, double micros);
    void host(const char* category, const char* name, double micros);
    /// Runs an op that launches one kernel.
    void op(const std::string& type, const std::string& kernelName, double micros, const std::string& arguments = "",
            int gpu = 0);
    void launch(const char* kernelName, double micros, int gpu = 0) { op("aten::mm", kernelName, micros, "", gpu); }
    /// The host waits for a copy from or to pageable memory, and goes on beside any other.
    void copy(const std::string& name, double micros, int bytes = 1'000'000);
    /// The host is held up by one of CUPTI's kinds of overhead, inside a call of the driver.
    void overhead(const char* name, double micros);
    void synchronize();

    int step = 0;

private:
    void queue(const char* category, const std::string& name, double micros, int gpu,
               const std::string& arguments = "");

    std::vector<std::string> m_events;
    std::array<double, 2> m_streamEnds{};
    double m_now = 0;
    int m_correlation = 0;
};

} // namespace opscope::test
