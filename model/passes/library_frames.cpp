#include "passes/library_frames.h"

#include "base/memo.h"
#include "base/text.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

namespace opscope {
namespace {

// A whole path shows where its file is installed. But PyTorch's paths start at the package's name, and JAX and
// TensorFlow 2 keep only base names, so for those the known modules and packages are listed.

constexpr std::string_view kInstalled = R"((site|dist)-packages[/\\]|[/\\][Ll]ib(64)?[/\\]python\d)"
                                        R"(|(^|/)tensorflow/(python|contrib)/)";

/// A notebook's cell is the user's own, although its name may be in angle brackets too.
constexpr std::string_view kGenerated = R"(^<(frozen|built-in|string|eval_with_key|__array_function__|attrs|decorator))"
                                        R"(|torchinductor_|torch_compile_cache/|/\.triton/|__autograph_generated_)"
                                        R"(|(^|/)[a-z2-7]{2}/c[a-z2-7]{51}\.py$|_pb2\.py$)";

constexpr std::string_view kModules =
    "_\\w+_abc|_bootlocale|_compression|_strptime|_threading_local|_weakrefset|abc|argparse|ast|base64|bisect|bz2|"
    "calendar|codecs|configparser|contextlib|contextvars|copy|copyreg|csv|dataclasses|datetime|decimal|difflib|"
    "dis|enum|filecmp|fnmatch|fractions|functools|genericpath|getpass|gettext|glob|gzip|hashlib|heapq|hmac|"
    "inspect|io|ipaddress|linecache|locale|lzma|mimetypes|ntpath|numbers|operator|os|pathlib|pickle|pickletools|"
    "pkgutil|platform|posixpath|pprint|queue|random|re|reprlib|runpy|sched|selectors|shlex|shutil|signal|socket|"
    "socketserver|sre_\\w+|ssl|stat|statistics|string|struct|subprocess|sysconfig|tarfile|tempfile|textwrap|"
    "threading|timeit|tokenize|traceback|types|typing|uuid|warnings|weakref|zipfile|typing_extensions|six|"
    "decorator";

/// The name `datasets` is not here, since many projects have a folder of their own that is called so.
constexpr std::string_view kPackages =
    "asyncio|collections|concurrent|ctypes|email|encodings|html|http|importlib|json|logging|multiprocessing|"
    "pathlib|re|sqlite3|unittest|urllib|xml|zipfile|absl|accelerate|aiter|albumentations|apex|bitsandbytes|chex|"
    "click|cloudpickle|colossalai|comet_ml|cupy|cutlass|cv2|decord|deep_ep|deep_gemm|deepspeed|dgl|diffusers|dill|"
    "einops|equinox|fairscale|fairseq|fbgemm_gpu|filelock|fire|flash_attn|flashinfer|flax|fsspec|functorch|google|"
    "grpc|h5py|haiku|horovod|huggingface_hub|hydra|ignite|ipykernel|IPython|jax|jaxlib|jinja2|joblib|"
    "jupyter_client|keras|kornia|librosa|liger_kernel|lightning|lightning_fabric|lightning_utilities|matplotlib|"
    "megatron|ml_dtypes|mlflow|mmcv|mmengine|monai|mpmath|msgspec|nemo|networkx|numba|numpy|nvidia|nvtx|omegaconf|"
    "onnx|onnxruntime|opt_einsum|optax|optree|orbax|packaging|pandas|peft|PIL|pluggy|psutil|pyarrow|pydantic|"
    "_pytest|pytorch_lightning|ray|regex|requests|rich|safetensors|scipy|sentence_transformers|sentencepiece|"
    "sgl_kernel|sglang|skimage|sklearn|sympy|tensorboard|tensordict|tensorflow|tensorrt|tensorrt_llm|tiktoken|"
    "timm|tokenizers|torch|torch_\\w+|torchao|torchaudio|torchdata|torchmetrics|torchrec|torchtext|torchtune|"
    "torchvision|tornado|tqdm|traitlets|transformer_engine|transformers|triton|trl|ultralytics|unsloth|urllib3|"
    "vllm|wandb|webdataset|xformers|yaml|zmq";

/// These are files of TensorFlow and JAX. Users have files of such names too, so they count only in a recording that
/// keeps no folders.
constexpr std::string_view kFrameworkFiles =
    "conditionals|for_loop|loops|solves|"
    "traceback_utils|polymorphic_function|tracing_compilation|function_cache|function_type|type_dispatch|"
    "concrete_function|atomic_function|execute|context|gen_\\w+_ops|array_ops|math_ops|resource_variable_ops|"
    "tensor_shape|tensor_util|ops|nest|nest_util|dispatch|backprop|func_graph|ad|ad_util|api|api_util|array|"
    "array_constructors|array_methods|batching|compilation_cache|compiler|config|core|custom_derivatives|dtypes|"
    "effects|errors|lax|lax_numpy|linear_util|literals|mesh|mlir|named_sharding|partial_eval|partition_spec|pjit|"
    "profiler|pxla|reductions|sharding|sharding_impls|slicing|source_info_util|stages|state|traceback_util|tree|"
    "tree_util|ufunc_api|ufuncs|util|xla|xla_bridge|xla_client|xla_metadata_lib";

/// Returns each way in which a profiler may name a file whose lines were recorded: its path from any folder on.
std::set<std::string_view> namesOfFilesWithLines(const Profile& profile)
{
    std::set<std::string_view> names;
    for (const Frame& frame : profile.frames) {
        std::string_view rest = frame.isLine ? profile.strings[frame.file] : "";
        while (!rest.empty() && names.insert(rest).second)
            rest = text::after(rest, "/");
    }
    return names;
}

} // namespace

void findLibraryFrames(Profile& profile)
{
    static const RE2 kLibrary(
        fmt::format(R"({}|{}|^({})\.py$|^({})[/\\])", kInstalled, kGenerated, kModules, kPackages));
    static const RE2 kFrameworkFile(fmt::format(R"(({})\.py)", kFrameworkFiles));
    static const RE2 kSurelyOfFramework(R"((pjit|pxla|traceback_utils?|polymorphic_function|execute|profiler)\.py)");
    const bool keepsNoFolders =
        std::ranges::any_of(
            profile.frames,
            [&](const Frame& frame) { return RE2::FullMatch(profile.strings[frame.file], kSurelyOfFramework); }) &&
        !profile.hasAutogradThreads;

    // The recorder follows the lines of the user's files and of no others, and it sees where each is installed.
    const std::set<std::string_view> withLines = namesOfFilesWithLines(profile);

    Memo<StringId, bool> isLibrary;
    for (Frame& frame : profile.frames) {
        frame.isLibrary = isLibrary.get(frame.file, [&] {
            const std::string_view file = profile.strings[frame.file];
            if (withLines.contains(file) || (!withLines.empty() && !file.starts_with('/')))
                return !withLines.contains(file);
            return file.empty() || RE2::PartialMatch(file, kLibrary) ||
                   (keepsNoFolders && RE2::FullMatch(file, kFrameworkFile));
        });
    }
}

} // namespace opscope
