#include "window/samples.h"

#include <QCoreApplication>
#include <QDir>

namespace opscope {

QList<WelcomePage::Entry> bundledSamples()
{
    const QList<WelcomePage::Entry> known{
        {"GPT training, simulated",
         "A simulated PyTorch run on an H100, with three findings and their source lines",
         {"simulated-gpu-training/simulated-h100.pt.trace.json.gz"}},
        {"Transformer", "PyTorch on a CPU, with modules, stacks and memory", {"transformer.pt.trace.json.gz"}},
        {"Sequence to sequence", "tfprof on a CPU, with source lines", {"seq2seq.tfprof.gz"}},
        {"Four towers", "tfprof; the run is real, but its GPUs are simulated", {"towers-simulated-gpus.tfprof.gz"}},
    };
    QList<WelcomePage::Entry> found;
    for (WelcomePage::Entry sample : known) {
        for (const char* folder : {"/../share/opscope/samples/", "/share/opscope/samples/"}) {
            if (const QString path = QDir::cleanPath(QCoreApplication::applicationDirPath() + folder + sample.paths[0]);
                QFile::exists(path)) {
                sample.paths = QStringList{path};
                found += sample;
                break;
            }
        }
    }
    return found;
}

} // namespace opscope
