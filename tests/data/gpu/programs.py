"""The programs that record_pairs.py records. All weights and inputs are random.

A program is a function from a variant's name to a function that does one step. Its variants are listed in the order
in which fixes are applied, and each differs from the one before it in that fix alone.
"""
import itertools
import math
from functools import partial

import numpy as np
import timm
import torch
import torch.nn.functional as F
import torchvision
from torch import nn
from torch.utils.data import DataLoader, Dataset
from transformers import BertConfig, BertModel, LlamaConfig, LlamaForCausalLM

GPU = torch.device("cuda")
VOCABULARY = 8192


class Attention(nn.Module):
    def __init__(self, width, length, spelled_out):
        super().__init__()
        self.project, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.spelled_out = spelled_out
        self.register_buffer("hidden", ~torch.ones(length, length, dtype=torch.bool).tril())

    def forward(self, x):
        query, key, value = (part.unflatten(-1, (-1, 64)).transpose(1, 2) for part in self.project(x).chunk(3, -1))
        if self.spelled_out:
            scores = torch.matmul(query, key.mT) / math.sqrt(64)
            mixed = torch.matmul(F.softmax(scores.masked_fill(self.hidden, -math.inf), -1), value)
        else:
            mixed = F.scaled_dot_product_attention(query, key, value, is_causal=True)
        return self.merge(mixed.transpose(1, 2).reshape(x.shape))


class Residual(nn.Module):
    def __init__(self, width, inner):
        super().__init__()
        self.norm, self.inner = nn.LayerNorm(width), inner

    def forward(self, x):
        return x + self.inner(self.norm(x))


class GuardedResidual(Residual):
    def forward(self, x):
        y = self.inner(self.norm(x))
        if y.abs().max() > 1e4:
            y = y / 2
        return x + y


class Spectrograms(Dataset):
    def __len__(self):
        return 10 ** 6

    def __getitem__(self, index):
        frames = np.random.default_rng(index).normal(size=(256, 128)) * np.hanning(128)
        return torch.from_numpy(np.log1p(np.abs(np.fft.fft(frames))).astype(np.float32))


def mlp(*widths):
    with GPU:
        layers = [layer for pair in zip(widths, widths[1:]) for layer in (nn.Linear(*pair), nn.GELU())]
    return nn.Sequential(*layers[:-1])


def gpt(width=768, layers=2, length=512, spelled_out=False):
    with GPU:
        blocks = [Residual(width, inner) for _ in range(layers)
                  for inner in (Attention(width, length, spelled_out), mlp(width, 4 * width, width))]
        return nn.Sequential(nn.Embedding(VOCABULARY, width), *blocks, nn.LayerNorm(width),
                             nn.Linear(width, VOCABULARY, bias=False))


def llama(attention="sdpa"):
    config = LlamaConfig(vocab_size=VOCABULARY, hidden_size=2048, intermediate_size=5632, num_hidden_layers=2,
                         num_attention_heads=16, num_key_value_heads=4, max_position_embeddings=4096,
                         attn_implementation=attention)
    with GPU:
        return LlamaForCausalLM(config).bfloat16().eval()


def resnet(depth):
    with GPU:
        return torchvision.models.get_model(f"resnet{depth}")


def vgg():
    layers = []
    with GPU:
        for before, after in ((3, 64), (64, 128), (128, 256), (256, 512)):
            layers += [nn.Conv2d(before, after, 3, padding=1), nn.ReLU(), nn.Conv2d(after, after, 3, padding=1),
                       nn.ReLU(), nn.MaxPool2d(2)]
        return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000))


def tokens(batch, length):
    return torch.randint(3, VOCABULARY, (batch, length), device=GPU)


def images(batch):
    return torch.randn(batch, 3, 224, 224, device=GPU)


def training(model, inputs, autocast=False, compiled=False, optimizer=None, after_backward=None):
    """A step of learning to classify. `inputs` is a batch, or a function that gives the next one."""
    optimizer = optimizer or torch.optim.AdamW(model.parameters(), 1e-4, fused=True)
    next_batch = inputs if callable(inputs) else lambda: inputs
    with torch.no_grad():
        shape = model(next_batch()).shape
    labels = torch.randint(shape[-1], (shape[:-1].numel(),), device=GPU)

    def loss(batch):
        with torch.autocast("cuda", torch.bfloat16, enabled=autocast):
            return F.cross_entropy(model(batch).flatten(0, -2), labels)

    forward = torch.compile(loss) if compiled else loss

    def train_step():
        forward(next_batch()).backward()
        if after_backward:
            after_backward()
        optimizer.step()
        optimizer.zero_grad()

    return train_step


def inference(model, inputs, autocast=False, compiled=False, **arguments):
    model.eval()
    forward = torch.compile(model) if compiled else model

    def infer_step():
        with torch.no_grad(), torch.autocast("cuda", torch.bfloat16, enabled=autocast):
            forward(inputs, **arguments)

    return infer_step


def precision(loop, model, inputs, variant):
    torch.set_float32_matmul_precision("highest" if variant == "fp32" else "high")
    return loop(model, inputs, autocast=variant == "bf16")


def mlp_precision(variant):
    return precision(training, mlp(*[4096] * 5), torch.randn(16384, 4096, device=GPU), variant)


def gpt_precision(variant):
    return precision(training, gpt(), tokens(64, 512), variant)


def vit_precision(variant):
    return precision(inference, timm.create_model("vit_base_patch16_224", depth=3).cuda(), images(384), variant)


def resnet_precision(variant):
    torch.backends.cudnn.allow_tf32 = variant == "tf32"
    return training(resnet(18), images(256))


def attention(loop, length, variant):
    return loop(gpt(1024, 2, length, variant == "spelled").bfloat16(), tokens(32768 // length, length))


def bert_attention(variant):
    with GPU:
        model = BertModel(BertConfig(num_hidden_layers=3, attn_implementation=variant)).bfloat16()
    return inference(model, tokens(192, 512))


def llama_attention(variant):
    return inference(llama(variant), tokens(12, 2048), use_cache=False)


def llama_fusion(variant):
    return inference(llama(), tokens(32, 1024), compiled=variant == "compiled", use_cache=False)


def gpt_fusion(variant):
    return training(gpt(), tokens(64, 512), autocast=True, compiled=variant == "compiled")


def resnet_fusion(variant):
    model, batch = (item.to(memory_format=torch.channels_last) for item in (resnet(18), images(256)))
    return training(model, batch, autocast=True, compiled=variant == "compiled")


def chain(x, gate):
    centred = x - x.mean(-1, keepdim=True)
    scaled = centred * torch.rsqrt(centred.square().mean(-1, keepdim=True) + 1e-5)
    active = 0.5 * scaled * (1 + torch.tanh(0.79788 * (scaled + 0.044715 * scaled ** 3)))
    gated = active * torch.sigmoid(gate) + x
    return gated / gated.abs().sum(-1, keepdim=True)


def chain_fusion(variant):
    return partial(torch.compile(chain) if variant == "compiled" else chain, *torch.randn(2, 65536, 4096, device=GPU))


def layout(loop, build, batch, variant):
    form = torch.channels_last if variant == "nhwc" else torch.contiguous_format
    return loop(build().to(memory_format=form), images(batch).to(memory_format=form), autocast=True)


def adamw(many, variant):
    if many:
        model = nn.Sequential(*(Residual(256, nn.Linear(256, 256)) for _ in range(50))).cuda()
    else:
        model = mlp(*[8192] * 5)
    choice = {"fused": True} if variant == "fused" else {"foreach": variant == "foreach"}
    return training(model, torch.randn(256, 256 if many else 8192, device=GPU), autocast=not many,
                    optimizer=torch.optim.AdamW(model.parameters(), 1e-4, **choice))


def generate(variant):
    prompt = tokens(16, 2048)
    return partial(llama().generate, prompt, attention_mask=torch.ones_like(prompt), use_cache=variant == "cached",
                   min_new_tokens=8, max_new_tokens=8, do_sample=False, pad_token_id=0)


def graph_breaks(variant):
    block = GuardedResidual if variant == "branching" else Residual
    model = nn.Sequential(*(block(512, mlp(512, 2048, 512)) for _ in range(8))).to(GPU, torch.bfloat16)
    return inference(model, torch.randn(8192, 512, device=GPU, dtype=torch.bfloat16), compiled=True)


def shapes(variant):
    torch._dynamo.config.recompile_limit = 100
    torch.compiler.config.force_disable_caches = True
    model = torch.compile(Residual(2048, mlp(2048, 8192, 2048)).to(GPU, torch.bfloat16), dynamic=variant == "dynamic")
    sizes = itertools.cycle(range(32768, 32768 + 512, 8))

    @torch.no_grad()
    def infer_step():
        model(torch.randn(next(sizes), 2048, device=GPU, dtype=torch.bfloat16))

    return infer_step


def launches(variant):
    step = inference(mlp(*[256] * 33), torch.randn(32, 256, device=GPU))
    if variant == "eager":
        return step
    step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()

    def replay_step(keep_alive=step):  # The graph reads the tensors that `step` owns.
        graph.replay()

    return replay_step


def loader(variant):
    batches = iter(DataLoader(Spectrograms(), 64, num_workers=4 if variant == "workers4" else 0, pin_memory=True))
    return training(mlp(128, *[4096] * 8), lambda: next(batches).cuda(non_blocking=True), autocast=True)


def blocking(variant):
    model, norms = gpt(layers=4), {}

    def log_gradients():
        for name, parameter in model.named_parameters():
            norm = parameter.grad.norm()
            norms[name] = norm.item() if variant == "item" else norm

    return training(model, tokens(32, 512), autocast=True, after_backward=log_gradients)


def copies(variant):
    pinned = variant == "pinned"
    batch = torch.randn(256, 3, 224, 224, pin_memory=pinned)
    return training(resnet(18), lambda: batch.to(GPU, non_blocking=pinned), autocast=True)


def scan(variant):
    """A sum that runs down 64 long columns keeps only 64 threads busy."""
    x, weight = torch.randn(131072, 1024, device=GPU), torch.randn(1024, 64, device=GPU)

    def running_totals():
        y = x @ weight
        return y.cumsum(0) if variant == "columns" else y.t().contiguous().cumsum(1).t()

    return running_totals


def gather(variant):
    """Copies four of 32 fields out of records, which are stored either record by record or field by field."""
    table = torch.randn(2 ** 27, 32, device=GPU) if variant == "strided" else torch.randn(32, 2 ** 27, device=GPU).t()

    def sum_fields():
        return [table[:, field].clone().sum() for field in (0, 8, 16, 24)]

    return sum_fields


def cold():
    model, batch = mlp(*[4096] * 5).bfloat16(), torch.randn(65536, 4096, device=GPU, dtype=torch.bfloat16)
    return inference(model, batch)


PRECISIONS, SPELLINGS = ("fp32", "tf32", "bf16"), ("spelled", "sdpa")
FUSIONS, LAYOUTS, OPTIMIZERS = ("eager", "compiled"), ("nchw", "nhwc"), ("loop", "foreach", "fused")
PROGRAMS = {
    "precision_mlp": (mlp_precision, PRECISIONS),
    "precision_gpt": (gpt_precision, PRECISIONS),
    "precision_vit": (vit_precision, PRECISIONS),
    "precision_resnet18": (resnet_precision, PRECISIONS[:2]),
    "attention_infer512": (partial(attention, inference, 512), SPELLINGS),
    "attention_infer2048": (partial(attention, inference, 2048), SPELLINGS),
    "attention_train512": (partial(attention, training, 512), SPELLINGS),
    "attention_train2048": (partial(attention, training, 2048), SPELLINGS),
    "attention_bert": (bert_attention, ("eager", "sdpa")),
    "attention_llama": (llama_attention, ("eager", "sdpa")),
    "fusion_llama": (llama_fusion, FUSIONS),
    "fusion_gpt": (gpt_fusion, FUSIONS),
    "fusion_resnet18": (resnet_fusion, FUSIONS),
    "fusion_chain": (chain_fusion, FUSIONS),
    "layout_resnet18": (partial(layout, training, partial(resnet, 18), 256), LAYOUTS),
    "layout_resnet50": (partial(layout, inference, partial(resnet, 50), 256), LAYOUTS),
    "layout_vgg": (partial(layout, training, vgg, 64), LAYOUTS),
    "adamw_many": (partial(adamw, True), OPTIMIZERS),
    "adamw_few": (partial(adamw, False), OPTIMIZERS),
    "generate": (generate, ("uncached", "cached")),
    "breaks": (graph_breaks, ("branching", "straight")),
    "shapes": (shapes, ("static", "dynamic")),
    "launches": (launches, ("eager", "graph")),
    "loader": (loader, ("workers0", "workers4")),
    "blocking": (blocking, ("item", "none")),
    "copies": (copies, ("pageable", "pinned")),
    "scan": (scan, ("columns", "rows")),
    "gather": (gather, ("strided", "contiguous")),
    "cold": (cold, ("start", "start_plain")),
}
