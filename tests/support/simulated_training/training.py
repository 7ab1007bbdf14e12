"""Follows the sample's train.py line by line."""

from . import kernels
from .gpt import CONTEXT, VOCABULARY, Gpt
from .ops import Ops
from .runtime import Runtime
from .sources import constant
from .tensors import Tensor
from .trace import MICROSECOND

FILE = "train.py"
BATCH = constant(FILE, "BATCH")

# These are the times of augment's lines for each token. Sorting its neighbours is nearly all of the work.
AUGMENT_NANOS = {"for position": 40, "nearby =": 6300, "random.random()": 70, "random.choice(": 30}
AUGMENT_SPREAD = 0.04
TENSOR_NANOS_PER_TOKEN = 45
OPTIMIZER_NANOS_PER_PARAMETER = 4 * MICROSECOND
# AdamW reads a weight, its gradient and two moments, and writes all but the gradient.
OPTIMIZER_PASSES = 7
OPTIMIZER_TENSORS_PER_KERNEL = 36
OPTIMIZER_ELEMENTS_PER_BLOCK = 65536


class Training:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._python = runtime.python
        self._ops = Ops(runtime)
        self.model = Gpt(runtime, self._ops)
        self._moments = [runtime.empty((2, *parameter.shape)) for parameter in self.model.parameters()]

    def step(self) -> None:
        with self._python.function(FILE, "train_step"):
            self._python.line("starts =", 15 * MICROSECOND)
            self._python.line("batch =", 60 * MICROSECOND)
            self._python.line("augment(batch)")
            self._augment()
            self._python.line("torch.tensor(", BATCH * CONTEXT * TENSOR_NANOS_PER_TOKEN)
            tokens = self._upload().viewed(BATCH, CONTEXT)
            self._python.line("logits =")
            logits = self.model.forward(tokens).viewed(tokens.elements, VOCABULARY)
            self._python.line("cross_entropy")
            loss = self._ops.cross_entropy(logits, tokens.viewed(tokens.elements))
            self._python.line("loss.backward()")
            with self._python.frame("torch/_tensor.py(575): backward"):
                with self._python.frame("torch/autograd/graph.py(856): _engine_run_backward"):
                    self._ops.autograd.backward(loss)
            self._python.line("optimizer.step()")
            self._update_weights()
            self._python.line("optimizer.zero_grad()")
            self._drop_gradients()
            self._python.line("loss.item()")
            with self._runtime.op("aten::item", [loss]), self._runtime.op("aten::_local_scalar_dense", [loss]) as op_id:
                self._runtime.gpu.copy_and_wait("Memcpy DtoH (Device -> Pinned)", loss.bytes, op_id)
            del tokens, logits, loss

    def _augment(self) -> None:
        """Spends the time of each line once for a whole row, which keeps the trace small."""
        row_length = self._runtime.trace.jittered(CONTEXT, AUGMENT_SPREAD)
        with self._python.function(FILE, "augment"):
            for _ in range(BATCH):
                self._python.line("for row")
                for fragment, nanos in AUGMENT_NANOS.items():
                    self._python.line(fragment, row_length * nanos)

    def _upload(self) -> Tensor:
        batch = Tensor((BATCH, CONTEXT + 1), "long int")
        with self._runtime.op("aten::to", [batch]), self._runtime.op("aten::_to_copy", [batch]):
            tokens = self._runtime.empty(batch.shape, batch.type)
            with self._runtime.op("aten::copy_", [tokens, batch]) as op_id:
                self._runtime.gpu.copy_and_wait("Memcpy HtoD (Pageable -> Device)", batch.bytes, op_id)
        return tokens

    def _update_weights(self) -> None:
        parameters = self.model.parameters()
        with self._python.frame("torch/optim/optimizer.py(505): wrapper"):
            with self._runtime.annotation("Optimizer.step#AdamW.step"):
                self._runtime.trace.spend(len(parameters) * OPTIMIZER_NANOS_PER_PARAMETER)
                with self._runtime.op("aten::_fused_adamw_") as op_id:
                    for first in range(0, len(parameters), OPTIMIZER_TENSORS_PER_KERNEL):
                        group = parameters[first:first + OPTIMIZER_TENSORS_PER_KERNEL]
                        kernel = kernels.streaming(
                            "multi_tensor_apply_kernel<FusedOptimizerTensorListMetadata<4>, FusedAdamMathFunctor>",
                            sum(each.elements for each in group) // OPTIMIZER_ELEMENTS_PER_BLOCK,
                            OPTIMIZER_PASSES * sum(each.bytes for each in group))
                        self._runtime.gpu.launch(kernel, op_id)

    def _drop_gradients(self) -> None:
        with self._runtime.annotation("Optimizer.zero_grad#AdamW.zero_grad"):
            for parameter in self.model.parameters():
                assert parameter.node
                parameter.node.gradient = None
