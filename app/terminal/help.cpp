#include "terminal/help.h"

#include "command/option_table.h"
#include "sql/schema.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

namespace opscope {
namespace {

constexpr std::string_view kRecordOptions = R"(Recording:
  --into=FOLDER
        Where the traces go, which must hold none yet (default: a new folder, named by the time)
  --steps=N
        How many steps to record (default: 5)
  --skip=N
        Let N steps pass first, and do not wait for steady ones
  --step_function=NAME
        Make each call of this function a step, as in train_step, Trainer.step or loop.py:advance
  --stop
        End the program once it has been recorded
  --memory
        Record PyTorch's allocations too
  --no_source
        Leave the text of your own lines out of the traces
  --no_diagnosis
        Only record
)";

std::string describeViewDefaults()
{
    std::string lines;
    for (const View* view : views()) {
        if (view->setDefaults != nullptr)
            lines += fmt::format("Defaults of {}:\n  {}\n", view->name, fmt::join(wordsOf(defaultsOf(view)), " "));
    }
    return lines;
}

std::string optionList()
{
    std::string list = "Options, written -name value, --name value or --name=value:\n";
    for (const OptionSpec& spec : optionTable()) {
        const std::string fallback = spec.get(Options());
        const bool isWorthStating =
            !fallback.empty() && fallback != "0" && fallback != "default" && fallback != "false" && fallback != "none";
        list += fmt::format("  -{} {}\n        {}{}\n", spec.name, spec.isSwitch() ? "[true|false]" : spec.value,
                            spec.help, isWorthStating ? fmt::format(" (default: {})", fallback) : "");
    }
    return list +
           fmt::format("\nKeys of -select:\n  {}\nKeys of -order_by:\n  {}\n", fmt::join(selectKeys(), " "),
                       fmt::join(orderKeys(), " ")) +
           describeViewDefaults() +
           "\nREGEXES is a comma-separated list in RE2 syntax; each must match a whole name.\n"
           "TIME is in microseconds, or has a unit: 250, 1.5ms, 2s.\n";
}

} // namespace

std::string helpText()
{
    return fmt::format(
        R"(opscope shows which line of code, op type, name scope or kernel owns the time in a machine-learning profile.

Usage:
  opscope record -- COMMAND...        run an unedited PyTorch or JAX program, and diagnose its steps
  opscope [INPUT...]                  open the window, on recordings or a saved workspace
  opscope VIEW INPUT... [OPTION...]   print one report; VIEW is {}
  opscope advise INPUT...             print a summary with findings
  opscope sql INPUT... -query SQL     print the rows of a query; opscope sql --help lists the tables
  opscope reduce INPUT...             write a job's small digest, for ranks, collectives and kernels
  opscope shell INPUT...              load once, then take commands
  opscope --help | --version

An INPUT is a file, a folder or - for standard input, recognised by its content: a tfprof profile, or its
graph, runs and op log; a PyTorch, ONNX Runtime or other Chrome trace; an xplane.pb; an SQLite export of
Nsight Systems; a rocprofv3 database; or a PyTorch memory snapshot. Any may be compressed. A job is a folder
of traces, or digests. A zip or tar archive opens as the folder that it holds. HOST:PATH is read through ssh.
tfprof's --profile_path, --graph_path, --run_meta_path, --op_log_path and
--checkpoint_path work too.

{}
Steps:
  -step_marker REGEX
        Make the outermost annotations or Python functions that match the steps

Comparing:
  --baseline=INPUT
        Add another recording's figures, and the change, to each row
  --fail_above=PERCENT
        Exit with status 3 if the step grew by more than this and the noise; 1 if that is unknown
  -fail_on micros|wall_micros|peak_bytes
        What --fail_above judges, in place of total time

{}
OPSCOPE_THREADS=N shares the work among N cores.
Exit status: 0; 1 if a file cannot be read or written; 2 for a wrong command line; 3 for a regression.
)",
        fmt::join(viewNames(), "|"), kRecordOptions, optionList());
}

std::string recordHelpText()
{
    return fmt::format(R"(Usage: opscope record [OPTION...] -- COMMAND...

Runs the command, waits for steady steps of PyTorch or JAX, and records a few with the time of each line.
The command runs to its end, and its output and exit status are its own. The diagnosis goes to standard error.

{})",
                       kRecordOptions);
}

std::string sqlHelpText()
{
    return R"(Usage: opscope sql INPUT... -query SQL [-output json|csv|file[:outfile=FILE]] [-step_marker REGEX]

Runs one statement of SQLite's SQL, which can only read, over Perfetto's tables and opscope's own.

)" + describeSchema();
}

std::string shellHelpText()
{
    return fmt::format(R"(Commands:
  VIEW [OPTION...]   print a report, with options that last for this line; VIEW is {}
  advise             print a summary with findings
  sql QUERY          print the rows of a query; sql --help lists the tables
  set OPTION...      keep options for the following lines
  (an empty line)    list the options that are set
  help, quit

{})",
                       fmt::join(viewNames(), "|"), optionList());
}

} // namespace opscope
