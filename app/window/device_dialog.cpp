#include "window/device_dialog.h"

#include "base/regex_list.h"
#include "costs/roofs.h"
#include "readers/device_file.h"
#include "widgets/qt_text.h"
#include "window/main_window.h"
#include "writers/device_file.h"

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QDoubleValidator>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace opscope {
namespace {

/// Edits the peaks of a device. The fields hold the user's own figures, and an empty field shows in grey the figure
/// that is used in its place.
class DeviceDialog : public QDialog {
public:
    DeviceDialog(MainWindow& window, DeviceTable table)
        : QDialog(&window), m_window(window), m_index(window.workspace().index()), m_table(std::move(table)),
          m_device(new QComboBox), m_buttons(new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel))
    {
        setObjectName("devicePeaks");
        setWindowTitle(tr("Device Peaks"));
        setAttribute(Qt::WA_DeleteOnClose);
        auto* form = new QFormLayout(this);
        for (const Gpu& gpu : profile().gpus)
            m_device->addItem(gpu.model ? shown(profile().strings[gpu.model], 60) : tr("The GPU without a name"));
        form->addRow(m_device);
        m_device->setVisible(hasGpu());

        for (const std::string_view type : kNumberTypeNames) {
            if (hasGpu() || m_fields.empty())
                addField(form, toQt(type), hasGpu() ? tr("%1 TFLOP/s").arg(toQt(type)) : tr("TFLOP/s"));
        }
        addField(form, "gb_per_s", tr("Memory GB/s"));
        auto* explanation =
            new QLabel(hasGpu() ? tr("Dense rates. Yours are kept in %1, for every recording of this device.")
                                      .arg(toQt(userDevicesPath()))
                                : tr("This recording names no device, so these hold only while it is open."));
        explanation->setTextFormat(Qt::PlainText);
        explanation->setWordWrap(true);
        form->addRow(explanation);
        form->addRow(m_buttons);

        connect(m_device, &QComboBox::activated, this, &DeviceDialog::display);
        connect(m_buttons, &QDialogButtonBox::accepted, this, &DeviceDialog::save);
        connect(m_buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        display();
    }

private:
    const Profile& profile() const { return m_index->profile(); }
    bool hasGpu() const { return !profile().gpus.empty(); }
    const Gpu& gpu() const { return profile().gpus[GpuId(static_cast<std::size_t>(m_device->currentIndex()))]; }

    /// Returns the figure in `peaks` that a field edits. The last field is the bandwidth, and the others are TFLOP/s.
    double& figureAt(Peaks& peaks, std::size_t field) const
    {
        return field + 1 == m_fields.size() ? peaks.gbPerSecond : peaks.teraflops[field];
    }

    void addField(QFormLayout* form, const QString& name, const QString& title)
    {
        auto* field = m_fields.emplace_back(new QLineEdit);
        auto* validator = new QDoubleValidator(1e-6, 1e9, 6, field);
        QLocale plain = QLocale::c();
        plain.setNumberOptions(QLocale::RejectGroupSeparator);
        validator->setLocale(plain);
        field->setValidator(validator);
        field->setObjectName(name);
        form->addRow(title, field);
        connect(field, &QLineEdit::textChanged, this, [this] {
            const auto isFine = [](const QLineEdit* each) {
                return each->text().isEmpty() || each->hasAcceptableInput();
            };
            m_buttons->button(QDialogButtonBox::Save)->setEnabled(std::ranges::all_of(m_fields, isFine));
        });
    }

    void display()
    {
        const PeakChoice& flags = m_window.workspace().options().peaks;
        Peaks known;
        Peaks own{{flags.teraflops}, flags.gbPerSecond};
        if (hasGpu()) {
            const DeviceEntry* entry = findDevice(m_table, profile(), gpu());
            known = knownPeaksOf(profile(), gpu());
            own = entry != nullptr ? entry->peaks : Peaks();
        }
        for (std::size_t field = 0; field < m_fields.size(); ++field) {
            const double usual = figureAt(known, field);
            m_fields[field]->setPlaceholderText(usual > 0 ? QString::number(usual) : tr("unknown"));
            m_fields[field]->setText(figureAt(own, field) > 0 ? QString::number(figureAt(own, field), 'g', 10)
                                                              : QString());
        }
    }

    DeviceEntry& entryOfGpu()
    {
        if (const DeviceEntry* entry = findDevice(m_table, profile(), gpu()))
            return m_table[static_cast<std::size_t>(entry - m_table.data())];
        const std::string name(profile().strings[gpu().model]);
        return m_table.emplace_back(DeviceEntry{name, regexFor(name), gpu().multiprocessors});
    }

    void save()
    {
        accept();
        if (!hasGpu()) {
            m_window.workspace().editOptions([this](Options& options) {
                options.peaks.teraflops = m_fields.front()->text().toDouble();
                options.peaks.gbPerSecond = m_fields.back()->text().toDouble();
            });
            return;
        }
        Peaks& peaks = entryOfGpu().peaks;
        for (std::size_t field = 0; field < m_fields.size(); ++field)
            figureAt(peaks, field) = m_fields[field]->text().toDouble();
        try {
            writeDeviceFile(m_table, userDevicesPath());
            loadUserDevices(m_window);
        } catch (const FileError& error) {
            m_window.complain(toQt(error.what()));
        }
    }

    MainWindow& m_window;
    IndexPtr m_index;
    DeviceTable m_table;
    QComboBox* m_device;
    QDialogButtonBox* m_buttons;
    std::vector<QLineEdit*> m_fields;
};

} // namespace

void loadUserDevices(MainWindow& window)
{
    try {
        window.workspace().setUserDevices(std::make_shared<const DeviceTable>(readDeviceFile(userDevicesPath())));
    } catch (const FileError& error) {
        window.complain(tr("%1; its devices were left out").arg(toQt(error.what())));
    }
}

void askForDevicePeaks(MainWindow& window)
{
    // The dialog does not open if the file cannot be read, since saving would replace what the user wrote there.
    try {
        (new DeviceDialog(window, readDeviceFile(userDevicesPath())))->open();
    } catch (const FileError& error) {
        window.complain(tr("%1; correct or remove it first").arg(toQt(error.what())));
    }
}

} // namespace opscope
