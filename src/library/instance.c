// Creating, reloading and destroying an instance.
#include "library/enums.h"

#include "version.h"

#include <stdlib.h>

void copy_text(char *out, size_t capacity, struct text text) {
    size_t size = text.size < capacity ? text.size : capacity - 1;
    if (size > 0) {
        memcpy(out, text.data, size);
    }
    out[size] = '\0';
}

const char *survival_version(void) {
    return SURVIVALD_VERSION;
}

survival_def survival_default_def(void) {
    return (survival_def){.config = ""};
}

static struct config *load_config(const survival_def *def, struct error *error) {
    bool is_whole = def != NULL && def->config != NULL;
    for (size_t i = 0; is_whole && i < def->override_count; i++) {
        is_whole = def->overrides != NULL && def->overrides[i] != NULL;
    }
    if (!is_whole) {
        error_set(error, ERROR_INVALID,
                  "the def, its config or an override is NULL; start from survival_default_def()");
        return NULL;
    }
    const struct config_source source = {.text = text_of(def->config),
                                         .overrides = def->overrides,
                                         .override_count = def->override_count};
    return config_load(&source, error);
}

static survival *create(const survival_def *def, struct error *error) {
    survival *instance = calloc(1, sizeof *instance);
    if (instance == NULL) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    instance->config = load_config(def, error);
    if (instance->config != NULL) {
        instance->world = world_create(&instance->config->world, instance->config->rules,
                                       (struct world_options){.hash_seed = def->hash_seed}, error);
    }
    if (instance->world == NULL) {
        config_destroy(instance->config);
        free(instance);
        return NULL;
    }
    return instance;
}

survival *survival_create(const survival_def *def, survival_error *error) {
    USE_DEFAULT_FLOAT_MODE;
    struct error cause;
    survival *instance = create(def, &cause);
    if (error != NULL) {
        error->code = instance != NULL ? SURVIVAL_OK : public_code(&cause);
        copy_text(error->message, sizeof error->message,
                  text_of(instance != NULL ? "" : cause.message));
    }
    return instance;
}

survival_code survival_destroy(survival *instance) {
    if (!check_idle(instance)) {
        return outcome(instance, instance == NULL);
    }
    world_destroy(instance->world);
    config_destroy(instance->config);
    free(instance->keys);
    free(instance);
    return SURVIVAL_OK;
}

survival_code survival_reload(survival *instance, const survival_def *def) {
    ENTER(instance);
    struct config *config = check_idle(instance) ? load_config(def, &instance->error) : NULL;
    if (config == NULL ||
        !world_reconfigure(instance->world, &config->world, config->rules, &instance->error)) {
        config_destroy(config);
        return outcome(instance, false);
    }
    config_destroy(instance->config);
    instance->config = config;
    keys_refresh(instance);
    return SURVIVAL_OK;
}

survival_code survival_purge(survival *instance, size_t *name_count) {
    if (!check_idle(instance)) {
        return outcome(instance, false);
    }
    size_t count = world_purge(instance->world);
    PUT(name_count, count);
    return SURVIVAL_OK;
}

const char *survival_error_message(const survival *instance) {
    return instance != NULL ? instance->error.message : "the instance is NULL";
}

const char *survival_warnings(const survival *instance) {
    return instance != NULL ? buffer_string(&instance->config->warnings) : "";
}
