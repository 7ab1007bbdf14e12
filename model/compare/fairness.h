#pragma once

#include "query/question.h"

/// Finds the reasons why one side's total may differ from the other's although the program is as fast. Each function
/// returns its reason as a sentence, or an empty text if it has none.
namespace opscope {

/// The two recordings cover different ranks.
std::string rankMismatchOf(const Question& question);

/// The figures of the two recordings may cover different numbers of iterations.
std::string iterationMismatchOf(const Question& question);

/// A side's file is cut short.
std::string lostEventsOf(const Question& question);

/// A side lacks kernels that it launched in the steps that are compared.
std::string lostKernelsOf(const Question& question);

} // namespace opscope
