mod conclusions;
mod states;
