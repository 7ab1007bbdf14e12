#pragma once

#include <QString>

#include <string>

namespace opscope::test {

/// Returns the pickle that Python would write for the same plain data. `json` uses ' for ", and its numbers are whole.
std::string pickled(QString json);

/// Returns a simulated memory snapshot of one GPU with a segment of 1000MB. A block of 100MB is there from the start.
/// `forward` takes 300MB twice and frees the first, and then `loss` fails to get 400MB although 600MB is free.
std::string fragmentedSnapshot(bool hasTimes = true);

} // namespace opscope::test
