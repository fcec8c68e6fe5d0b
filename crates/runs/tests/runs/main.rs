mod alarm;
mod gate;
