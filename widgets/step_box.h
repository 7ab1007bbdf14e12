#pragma once

#include "profile/profile.h"

#include <QComboBox>

namespace opscope {

/// The choice among the mean, the sum and each step of a recording. An entry's data is its spelling for `-step`.
/// Entries are worded only when they are shown, since a server's recording may have a hundred thousand steps.
class StepBox : public QComboBox {
    Q_OBJECT

public:
    explicit StepBox(QWidget* parent = nullptr);

    void setProfile(const Profile& profile);
    /// Shows the entry that `spelling` comes to. With `isPerStep`, the entries that are no mean and no step are
    /// disabled.
    void showChoice(QString spelling, bool hasTimeRange, bool isPerStep);

private:
    class Entries;

    Entries* m_entries;
    QString m_defaultSpelling;
};

} // namespace opscope
