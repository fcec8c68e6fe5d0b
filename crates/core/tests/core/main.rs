mod checks;
mod desk;
mod files;
mod loading;
mod slips;
mod world;
