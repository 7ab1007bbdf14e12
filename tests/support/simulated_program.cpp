#include "support/simulated_program.h"

namespace opscope::test {

std::string SimulatedProgram::repeating(const Body& body, int stepCount, Markers markers, std::string_view header)
{
    SimulatedProgram program;
    program.call("train", [&](SimulatedProgram&) {
        for (program.step = 1; program.step <= stepCount; ++program.step) {
            const double start = program.m_now;
            body(program);
            program.synchronize();
            if (markers == Markers::Written)
                program.m_events.push_back(stepMarker(program.step, start, program.m_now - start));
        }
    });
    return trace(program.m_events, header);
}

std::string SimulatedProgram::once(const Body& body)
{
    return repeating(body, 1, Markers::None);
}

void SimulatedProgram::call(const std::string& function, const Body& body, const std::string& file)
{
    inside("python_function", file + "(1): " + function, body);
}

void SimulatedProgram::inside(const char* category, const std::string& name, const Body& body,
                              const std::string& arguments)
{
    const double start = m_now;
    // Of two events with the same times, the one that is written first is the outer.
    const auto position = std::ssize(m_events);
    body(*this);
    m_events.insert(m_events.begin() + position, completeEvent(category, name, start, m_now - start, arguments));
}

void SimulatedProgram::python(const std::string& function, double micros)
{
    call(function, [&](SimulatedProgram&) { m_now += micros; });
}

void SimulatedProgram::host(const char* category, const char* name, double micros)
{
    m_events.push_back(completeEvent(category, name, m_now, micros));
    m_now += micros;
}

void SimulatedProgram::op(const std::string& type, const std::string& kernelName, double micros,
                          const std::string& arguments, int gpu)
{
    constexpr double kOpMicros = 10;
    m_events.push_back(hostOp(type, m_now, kOpMicros, arguments));
    m_events.push_back(runtimeCall("cudaLaunchKernel", m_now + 1, kOpMicros - 1, ++m_correlation));
    m_now += kOpMicros;
    queue("kernel", kernelName, micros, gpu);
}

void SimulatedProgram::copy(const std::string& name, double micros, int bytes)
{
    const bool blocks = name.find("Pageable") != std::string::npos;
    const double start = m_now;
    ++m_correlation;
    m_now += 2;
    queue("gpu_memcpy", name, micros, 0, R"(,"bytes":)" + std::to_string(bytes));
    m_now = blocks ? m_streamEnds[0] + 1 : m_now;
    m_events.push_back(hostOp("aten::copy_", start, m_now - start));
    m_events.push_back(runtimeCall("cudaMemcpyAsync", start + 1, m_now - start - 1, m_correlation));
}

void SimulatedProgram::overhead(const char* name, double micros)
{
    m_events.push_back(onProcess("-1", completeEvent("overhead", name, m_now, micros, "", 0)));
    host("cuda_runtime", "cudaFuncGetAttributes", micros);
}

void SimulatedProgram::synchronize()
{
    host("cuda_runtime", "cudaDeviceSynchronize", std::max({m_now, m_streamEnds[0], m_streamEnds[1]}) + 1 - m_now);
}

void SimulatedProgram::queue(const char* category, const std::string& name, double micros, int gpu,
                             const std::string& arguments)
{
    const double start = std::max(m_now, m_streamEnds.at(gpu));
    const std::string link =
        R"("correlation":)" + std::to_string(m_correlation) + R"(,"device":)" + std::to_string(gpu) + arguments;
    m_events.push_back(completeEvent(category, name, start, micros, link, 100 + gpu));
    m_streamEnds.at(gpu) = start + micros;
}

} // namespace opscope::test
