"""Says which kernels each of the model's ops runs, forward and backward, and which tensors it saves in between."""

from collections.abc import Callable, Sequence

from . import kernels
from .autograd import Autograd
from .kernels import Kernel
from .runtime import Runtime
from .tensors import Shape, Tensor

Backward = Callable[[Tensor], list[Tensor]]
ROWS_PER_SOFTMAX_BLOCK = 4
REDUCING_BLOCKS = 2 * kernels.MULTIPROCESSORS


def _gemm_of(layout: str, left: Tensor, right: Tensor) -> Kernel:
    m, k = left.shape[-2:]
    return kernels.gemm(layout, left.rows // m, m, k, right.shape[-1])


class Ops:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.autograd = Autograd(runtime)

    def linear(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        flat = x.viewed(x.rows, x.shape[-1])
        result_shape = (x.rows, weight.shape[0])

        def backward(gradient: Tensor) -> list[Tensor]:
            gradient = gradient.viewed(*result_shape)
            of_input = self._product("nn", gradient, weight)
            of_weight = self._product("nt", gradient.transposed(), flat)
            return [self._sum(gradient, bias.shape), of_input, of_weight]

        with self._runtime.op("aten::linear", [x, weight, bias]):
            result = self._run("aten::addmm", [bias, flat, weight.transposed()], result_shape,
                               _gemm_of("tn", flat, weight.transposed()), "AddmmBackward0", backward)
        return result.viewed(*x.shape[:-1], weight.shape[0])

    def matmul(self, left: Tensor, right: Tensor) -> Tensor:
        batch, heads = left.shape[:2]
        a, b = (each.viewed(batch * heads, *each.shape[2:]) for each in (left, right))
        result_shape = (*a.shape[:-1], b.shape[-1])

        def backward(gradient: Tensor) -> list[Tensor]:
            gradient = gradient.viewed(*result_shape)
            return [self._product("tn", gradient, b.transposed()), self._product("nt", a.transposed(), gradient)]

        with self._runtime.op("aten::matmul", [left, right]):
            result = self._run("aten::bmm", [a, b], result_shape, _gemm_of("nn", a, b), "BmmBackward0", backward)
        return result.viewed(batch, heads, *result_shape[1:])

    def add(self, x: Tensor, other: Tensor) -> Tensor:
        broadcast_shape = other.shape if other.shape != x.shape else None

        def backward(gradient: Tensor) -> list[Tensor]:
            return [gradient, self._sum(gradient, broadcast_shape) if broadcast_shape else gradient]

        kernel = kernels.elementwise("CUDAFunctor_add<float>", x.elements, 2 * x.bytes + other.bytes)
        return self._run("aten::add", [x, other], x.shape, kernel, "AddBackward0", backward)

    def divide(self, x: Tensor) -> Tensor:
        kernel = kernels.elementwise("BUnaryFunctor<float, float, float, MulFunctor<float> >", x.elements, 2 * x.bytes)
        return self._run("aten::div", [x], x.shape, kernel, "DivBackward0",
                         self._backward_op("aten::div", x.shape, [], kernel))

    def gelu(self, x: Tensor) -> Tensor:
        forward = kernels.elementwise("GeluCUDAKernelImpl", x.elements, 2 * x.bytes)
        backward = kernels.elementwise("GeluBackwardCUDAKernelImpl", x.elements, 3 * x.bytes)
        return self._run("aten::gelu", [x], x.shape, forward, "GeluBackward0",
                         self._backward_op("aten::gelu_backward", x.shape, [x], backward))

    def contiguous(self, x: Tensor) -> Tensor:
        kernel = kernels.strided("direct_copy_kernel_cuda", x.elements, 2 * x.bytes)
        shape = x.shape

        def backward(gradient: Tensor) -> list[Tensor]:
            return [self._runtime.compute("aten::copy_", [Tensor(shape), Tensor(shape)], shape, kernel)]

        with self.autograd.forward("aten::clone", [x], "CloneBackward0", backward) as (_, node):
            result = self._runtime.compute("aten::copy_", [x, x], shape, kernel)
        result.node = node
        return result

    def masked_fill(self, x: Tensor, mask: Tensor) -> Tensor:
        kernel = kernels.strided("masked_fill_kernel", x.elements, 2 * x.bytes + mask.bytes)
        return self._run("aten::masked_fill", [x, mask], x.shape, kernel, "MaskedFillBackward0",
                         self._backward_op("aten::masked_fill", x.shape, [mask], kernel))

    def softmax(self, x: Tensor) -> Tensor:
        blocks = x.rows // ROWS_PER_SOFTMAX_BLOCK
        forward = kernels.streaming("softmax_warp_forward<float, float, float, 10, false, false>", blocks, 2 * x.bytes)
        backward = kernels.streaming("softmax_warp_backward<float, float, float, 10, false, false>", blocks,
                                     3 * x.bytes)
        return self._run_saving_result("_softmax", x, forward, "SoftmaxBackward0", backward)

    def layer_norm(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        def backward(gradient: Tensor) -> list[Tensor]:
            with self._runtime.op("aten::native_layer_norm_backward", [gradient.viewed(*x.shape), x]) as op_id:
                results = [self._runtime.empty(each.shape) for each in (x, weight, bias)]
                for kernel in (kernels.streaming("layer_norm_grad_input_kernel_vectorized<float, float>", x.rows,
                                                 3 * x.bytes),
                               kernels.streaming("GammaBetaBackwardCUDAKernel<float, float>", REDUCING_BLOCKS,
                                                 2 * x.bytes)):
                    self._runtime.gpu.launch(kernel, op_id)
            return results

        forward = kernels.streaming("vectorized_layer_norm_kernel<float, float>", x.rows, 2 * x.bytes)
        return self._run("aten::native_layer_norm", [x, weight, bias], x.shape, forward, "NativeLayerNormBackward0",
                         backward)

    def embedding(self, weight: Tensor, tokens: Tensor) -> Tensor:
        result = Tensor((*tokens.shape, weight.shape[1]))
        forward = kernels.streaming("vectorized_gather_kernel<16, long>", tokens.elements, 2 * result.bytes)
        backward = kernels.streaming("compute_grad_weight<float, long>", tokens.elements,
                                     2 * result.bytes + weight.bytes)
        return self._run("aten::embedding", [weight, tokens], result.shape, forward, "EmbeddingBackward0",
                         self._backward_op("aten::embedding_dense_backward", weight.shape, [tokens], backward))

    def cross_entropy(self, logits: Tensor, targets: Tensor) -> Tensor:
        rows = logits.rows
        with self._runtime.op("aten::cross_entropy_loss", [logits, targets]):
            forward = kernels.streaming("cunn_SoftMaxForward<4, float, LogSoftMaxForwardEpilogue>", rows,
                                        2 * logits.bytes)
            backward = kernels.streaming("cunn_SoftMaxBackward<4, float, LogSoftMaxBackwardEpilogue>", rows,
                                         3 * logits.bytes)
            logs = self._run_saving_result("_log_softmax", logits, forward, "LogSoftmaxBackward0", backward)
            forward = kernels.streaming("nll_loss_forward_reduce_cuda_kernel_2d<float, float, long>", 1, targets.bytes)
            backward = kernels.elementwise("FillFunctor<float>", logits.elements, logits.bytes)
            return self._run("aten::nll_loss_forward", [logs, targets], (), forward, "NllLossBackward0",
                             self._backward_op("aten::nll_loss_backward", logs.shape, [logs, targets], backward))

    def _run(self, op: str, inputs: Sequence[Tensor], shape: Shape, kernel: Kernel, node_name: str,
             backward: Backward) -> Tensor:
        with self.autograd.forward(op, inputs, node_name, backward) as (op_id, node):
            result = self._runtime.empty(shape)
            self._runtime.gpu.launch(kernel, op_id)
        result.node = node
        return result

    def _run_saving_result(self, op: str, x: Tensor, forward: Kernel, node_name: str, backward: Kernel) -> Tensor:
        saved: list[Tensor] = []
        result = self._run(f"aten::{op}", [x], x.shape, forward, node_name,
                           self._backward_op(f"aten::{op}_backward_data", x.shape, saved, backward))
        saved.append(result.detached())
        return result

    def _backward_op(self, op: str, shape: Shape, saved: Sequence[Tensor], kernel: Kernel) -> Backward:
        """Returns a backward step of one op, which takes the gradient and the saved tensors."""
        def backward(gradient: Tensor) -> list[Tensor]:
            # Views have no nodes here, so a gradient may still have the shape of one.
            if gradient.elements == Tensor(shape).elements:
                gradient = gradient.viewed(*shape)
            return [self._runtime.compute(op, [gradient, *saved], shape, kernel)]
        return backward

    def _product(self, layout: str, left: Tensor, right: Tensor) -> Tensor:
        op = "aten::mm" if len(left.shape) == 2 else "aten::bmm"
        shape = (*left.shape[:-1], right.shape[-1])
        return self._runtime.compute(op, [left, right], shape, _gemm_of(layout, left, right))

    def _sum(self, x: Tensor, shape: Shape) -> Tensor:
        kernel = kernels.streaming("reduce_kernel<128, 4, ReduceOp<float, sum_functor> >", REDUCING_BLOCKS,
                                   x.bytes + Tensor(shape).bytes)
        return self._runtime.compute("aten::sum", [x], shape, kernel)
