// For each view: what it says before a query and while it waits, whom it asks, and how it draws.

import { axisPanels } from "./axis.js";
import { concordancePanels } from "./concordance.js";
import { coursePanels } from "./course.js";
import { neighborPanels } from "./neighbors.js";

const STUDYING = "Working. The first answer for each grouping reads the whole corpus…";

export const VIEWS = {
  neighbors: {
    prompt: "Look up a word above, or start from one of these.",
    route: "view",
    waiting: "Searching…",
    panels: neighborPanels,
  },
  analogy: {
    prompt: "Give three words above to find the fourth, or press the button to try the example.",
    route: "view",
    waiting: "Searching…",
    panels: neighborPanels,
  },
  concordance: {
    prompt: "Read the passages that use a word or phrase, or start from one of these.",
    route: "concordance",
    waiting: "Reading the corpus…",
    panels: concordancePanels,
  },
  course: {
    prompt:
      "Choose how to group the documents, to see how a word's use differs between the groups.",
    route: "course",
    waiting: STUDYING,
    panels: coursePanels,
  },
  axis: {
    prompt: "See where words lie between two poles. Each is a list of words, with commas between.",
    route: "axis",
    waiting: STUDYING,
    panels: axisPanels,
  },
};
