#pragma once

#include "diagnosis/sections.h"

#include <functional>

class QWidget;

namespace opscope {

/// Returns a new widget that shows one step of the plan: the saving, the change, and the step that then remains.
QWidget* newFindingRow(const FindingCard& card, const std::function<void()>& showEvidence);

} // namespace opscope
