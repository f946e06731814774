#include "train/train_settings.h"

#include <fmt/format.h>

#include "vision/encoder_store.h"

namespace regard {

void CaptionSources::declare(SettingList& list) {
  list.group("Pictures");
  pictures.declare(list);
  list.add("image-encoder", encoder, "NAME|FILE",
           fmt::format("A ResNet's weights, or their name on huggingface.co; by default {}",
                       kDefaultEncoder));
  list.add("feature-cache", cache, "FOLDER",
           "Where features are kept; by default in ~/.cache/regard");
  list.add("train-list", train_list, "FILE", "Train only on the pictures that this names");
  list.add("valid-list", valid_list, "FILE", "Validate on these pictures of the captions");
}

void TrainSettings::declare(SettingList& list) {
  list.group("Files");
  list.add("train", train, "PAIRS", "One table, or two line-aligned files; may be repeated");
  list.add("valid", valid, "PAIRS",
           "Pairs that choose the model that is kept; by default some are held out of --train");
  files.declare(list);
  list.add("fine-tune", fine_tune, "MODEL", "Start from this model, and add to its vocabulary");
  list.add("save-split", save_split, "FILE", "Write the held-out pairs here, as a table");
  list.add("corpus-cache", corpus_cache, "FOLDER",
           "Tokenise the pairs once into this folder, and train from there, so that they need not "
           "fit in memory");
  declare_preset(list, preset);
  reading.declare(list);

  list.group("Text");
  declare_token_kind(list, "tokens", tokens,
                     "Split at white space, into characters, into learnt pieces, or into letters "
                     "and their accents");
  text.declare(list);
  list.add("source-tokenizer", source_tokenizer, "FILE", "A SentencePiece model for the source");
  list.add("target-tokenizer", target_tokenizer, "FILE", "A SentencePiece model for the target");
  data.declare(list);

  network.declare(list);
  captions.declare(list);
  hyper.declare(list);
  list.group("Guided alignment");
  list.add("guided-alignment", guides.paths, "FILE",
           "Draw the attention to these links: a file for each --train, a line for each pair");
  declare_link_origin(list, guides.origin, "those files");
  units.declare(list);
  limits.declare(list);
  search.declare(list);
  machine.declare(list);
  list.add("bf16-gradients", bf16_gradients, "Under mpirun, halve what the ranks send each other");
}

}  // namespace regard
